import pytest

BRACKET, HINGE, NEW = 111, 222, 333


@pytest.fixture
def taught(plant):
    """Each job has run once, and hinge is running."""
    plant.boot("2026-03-02 06:00")
    for job, template in (("bracket", BRACKET), ("hinge", HINGE)):
        plant.stand(10)
        plant.enter("jobs", job=job)
        plant.stand(100)
        plant.work([5] * 20, template=template)
        assert plant.sheet()["question"] is None
    return plant


def test_known_work_of_another_job_raises_the_question_and_yes_dates_the_start_back(taught):
    taught.stop()
    taught.start()
    taught.work([5] * 10, template=HINGE)
    taught.stand(300)
    taught.work([5] * 4, template=BRACKET)
    assert taught.look().likely_job is None
    taught.work([5] * 26, template=BRACKET)
    assert taught.look().likely_job == "bracket"
    taught.enter("jobs", **taught.sheet()["question"])
    assert taught.sheet()["question"] is None
    hinge, bracket = taught.lines("job")[-2:]
    assert (hinge.parts, bracket.parts, bracket.changeover_s) == (30, 60, 299)


def test_no_is_remembered(taught):
    taught.work([5] * 10, template=BRACKET)
    taught.look()
    taught.shop.deny_change("press")
    for template in (HINGE, BRACKET):
        taught.work([5] * 10, template=template)
        assert taught.look().likely_job is None


def test_the_wrong_job_is_replaced(taught):
    taught.stand(10)
    taught.enter("jobs", job="hinge")
    taught.stand(50)
    taught.work([5] * 10, template=BRACKET)
    taught.enter("jobs", **taught.sheet()["question"])
    assert [(line.job, line.cycles) for line in taught.lines("job")[-2:]] == [("hinge", 20), ("bracket", 10)]


def test_a_new_job_that_looks_like_an_old_one_is_believed(taught):
    taught.stand(10)
    taught.enter("jobs", job="clip", ideal_cycle_s=5)
    taught.stand(50)
    taught.work([5] * 10, template=BRACKET)
    assert taught.look().likely_job is None


def test_a_start_that_is_entered_late_takes_its_templates_along(taught):
    taught.stand(100)
    taught.work([5] * 10, template=NEW)
    assert taught.look().likely_job is None
    taught.enter("jobs", job="bracket", at=taught.ago(100))
    taught.stand(10)
    taught.enter("jobs", job="hinge")
    taught.work([5] * 10, template=HINGE)
    taught.look()
    taught.work([5] * 10, template=NEW)
    assert taught.look().likely_job == "bracket"
