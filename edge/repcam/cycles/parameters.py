"""The tuned numbers of the cycle counter. docs/contributing/counting.md says how they were chosen.

A *similarity* runs from -1 to 1. A template's *likeness* is the similarity that its cycles usually have.
"""

# Comparing motion
POOLING = 0.8  # a pool's width, against the distance to the next
LIGHT_WEIGHT, AREA_WEIGHT = 0.7, 0.7  # in the pools, against 1 for flow
CANCELLED = 0.1  # flow or light below this share of the moving area is mostly noise
NODE_LIGHT = 0.4  # the weight of light where single nodes are compared
FAINT = 0.1  # of a mover's busiest node: where there is less, the mover ends
FOCUSED = 0.3  # of the best nodes' agreement between cycles: a node with as much is fully in focus
CORE = 0.5  # but only beside one with this much, since another mover may agree a little by chance

# The decoder's costs. Scores are in units of similarity for a whole cycle.
STRICTNESS = 0.5  # of the likeness: the similarity that gains nothing
SURE = 0.8  # of the likeness: a cycle that reaches this is plainly the template's, and counts alone
LONE = 0.7  # but no cycle counts alone with less similarity than this
AGAIN = 0.1  # to begin a cycle right after another
COOL = 0.2  # for a cycle's worth of other motion in between
WARM_CYCLES = 4  # a rest of so many cycles makes the next one as dear as the first
WARP, WARPED = 0.06, 0.5  # to stay in a state or skip it, and the share of a poor match's loss that is added
TURN = 0.3  # for a stroke to turn back early, in the same units
SHORTEST, QUICKEST = 0.2, 0.5  # such a stroke's least share of a whole one's motion, and of its time
DUE = 0.7  # of a cycle's time, that must have passed since the last stroke
UNUSUAL = 0.1  # by which a first cycle may differ from its template, beyond what its cycles always do
PARTLY = 0.15  # by which a later one may differ beyond that
EXACT = 0.95  # no more similarity is expected, since samples may fall between the states
LAG = 4  # states by which the best path must have left a cycle behind
SWAMPED = 3.0  # times the quickest motion of the work: a frame with more shows something else
LEAP = 0.4  # of a cycle: no single frame counts for more

# The search
CHANCE = 0.35  # what a node's autocorrelation may reach without any rhythm
NEARLY = 0.6  # the shortest lag that scores this share of the best wins, as the others are its multiples
WORTH_FITTING = 0.2  # the autocorrelation around the best node
LEAST_FRAMES = 36  # over which a quick rhythm is proposed
SEED_LIKENESS = 0.55  # what is expected of a single cycle as a template
LOOK_BACK = 8  # cycles over which a seed is tried
COVERED = 0.75  # cycles that hold this share of their mover's motion leave no step out
ALIKE = 0.75  # beats are counted singly if they are this alike, against the groups that they form
LEAPING_FRAMES = 7  # with fewer to a cycle, no two look the same, so their differences mean nothing
MOST_STEPS = 6  # like steps in a row within one cycle
BETTER = 0.1  # in similarity: a new template takes over from one that counts too few
SPOTS_A_SECOND, SAVED = 2, 120  # tries of a template: the search's ration, and what it may save up
DOUBTFUL = -10.0  # the least score for probation
RETRY = 0.1  # probation weighs again once there is so much more of the motion
FORGOTTEN = 30  # cycles of rest, beyond which earlier motion is not part of new work
ORIGIN = 2.8  # how strongly a cycle begins where the work did, and not at a longer rest elsewhere

# What is work
LEAST_CYCLES, LEAST_S, LONGEST_WAIT_S = 2.55, 1.8, 12.0
FEWEST_FRAMES, LONGEST_S = 2.9, 150.0  # to a cycle
LEAST_SHARE = 0.04  # of all motion in the zone
GLOW = 0.85  # the share of its pixels that brighten or dim together, above which it is a light
ONE_WAY = 0.65  # the share of its flow that goes one way, above which it may be traffic
BLURRED = 0.36  # net flow and light against the area, below which something far quicker is cancelling itself
SLIP = 0.4  # above this, a turning thing's picture does not return, so these are its spokes
MEANT_WITHIN = 1.8  # `cycle_s` is good to 1.5, and cycles vary
VOUCHED = 2.0  # what `cycle_s` or a bundle adds to the score, and how far it may fall before a template goes
INTRUDER, INTRUDER_CYCLES = 2.0, 14  # the score needed where a machine stands, which falls to 0 over so many
MACHINE, MACHINE_CYCLES = 0.85, 8  # the likeness of a machine, over at least so many cycles
TRIMMED, TRIMMED_S = 8.0, 16.0  # the same for filling a recording, and the longest such recording

# Kept templates and bouts
YOUNG = 18  # cycles from which a template learns in any case
WORN = 0.9  # of its likeness: below this it learns again
PAUSE_CYCLES, PAUSE_S = 1.6, 1.7  # by default, a pause beyond both ends a bout
HIDDEN_S = 4.0  # the longest that a bout waits while other motion fills its place
LARGER = 2.0  # times the size of the mover that has the bout, to take it over

# Inside a cycle. A path through a script gains the similarity of each slice.
SLICES = 112  # to a cycle, if it has as many frames
STILL, REST_S = 0.01, 0.2  # less than this share of a cycle's mean motion, for this long, is a rest
SLIDE = 0.15  # to stay in a state, or to pass over one
JUMP, JUMP_AT_EDGE, FAR = 1.0, 0.4, 0.015  # at each end of a jump; if that is a step's edge; for each state
ASIDE, FIDGET = 0.35, 0.2  # what other motion gains between two cycles, and at least within one
DONE = 0.5  # of a step's states: with fewer it was left out
TWICE = 0.85  # of the similarity of the rest, that a first or last step must reach to have been done twice
REWORK = 0.1  # of a cycle: work that goes back no nearer to the beginning, from an unfinished one, is rework
UNDER_WAY = 0.1  # of a cycle: with so much of the next, the last one is over
LEGIBLE = 0.5  # the least mean similarity at which a path is believed
MOVEMENTS, MOVEMENT_FRAMES = 2, 48  # work that goes to and fro so often, in so many frames, gets a script
HELD = 0.15  # of a stroke's mean motion: less is a hold
STROKE_FRAMES = 10  # with fewer, its way out cannot be told from its way back

# Odd cycles
USUAL_CYCLES = 12  # the last so many say what is usual
ODD, ODD_SPREADS = 0.2, 4.0  # a cycle may fall short by this share, and by so many of their mean deviations
ODD_ABOVE = 2.0  # times that, by which it may be larger or longer
STRAYED = 0.06  # of its script, that it may leave out or do again

# The log-odds of work against each kind of chance. `python -m benchmarks.accuracy.fitting` fits such weights.
AIMLESS = {
    "variation": -16.45,
    "likeness": 10.05,
    "fewness": -17.51,
    "unevenness": -4.08,
    "own": 13.15,
    "slip": -17.16,
    "slowness": -2.5,
    "constant": -20.39,
}
SWAY = {
    "exactness": 1.88,
    "slowness": 1.35,
    "unevenness": -0.92,
    "fewness": -4.81,
    "richness": 4.56,
    "solidity": 7.26,
    "prelude": -0.77,
    "travel": 0.39,
    "steadiness": 4.11,
    "quickness": 10.81,
    "constant": 4.11,
}
