"""The tuned numbers of the cycle counter. docs/counting.md says how they were chosen."""

# Proposing a period
CHANCE = 0.35  # what a node's autocorrelation may reach without any rhythm
NEARLY = 0.6  # the shortest lag that scores this share of the best wins, as the others are its multiples
WORTH_FITTING = 0.3  # the autocorrelation around the best node
LEAST_FRAMES = 36  # over which a quick rhythm is judged

# The template
LIGHT = 0.4  # the weight of a change of brightness at a node, against 1 for flow
MOMENTS = 1.2  # the weight of the mover's moments, which survive its wandering and its leaps
LIGHT_MOMENTS = 0.7
SMOOTH_FRAMES = 10  # to a cycle; with fewer, the moments count for more
STEADY = 0.85  # how much of its weight a channel loses if it only ever goes one way, as a wheel's flow does
EVENING = 0.25  # the power by which strong nodes are weakened, lest one rule
UNFOCUSED, FOCUSED = 0.25, 0.75  # a node's agreement between cycles, as a share of the best nodes'

AROUND = 0.03  # of the busiest node's motion: where there is less, the focus fades

# Aligning
STEP = 1.4  # phases of the template that the mover travels from one sample to the next
GLITCH = 3.0  # times the usual sample: no single one counts for more
MATCH = 0.5  # the similarity that earns nothing, for a hypothesis
STRICTNESS = 0.73  # the same for a rhythm that is followed, as a share of its own similarity
RATE_LENIENCE, RATE_GAIN = 0.3, 0.9  # powers of a change of frame rate: on that, and on the motion
TRIMMED_MATCH = 0.3  # the similarity that earns nothing, for one that fills a clip
FIRM = 0.18  # the score that confirms a stretch of work, and whose loss ends it
LOOK_BACK = 13  # cycles by which a hypothesis is judged

# Fitting a hypothesis
FORMING = 2.2  # cycles from which it is worth watching
PROMISING, YOUNG = -6, 3.2  # the score, and the cycles or seconds, at which it is fitted again at once
WHOLE, MULTIPLE = (
    0.6,
    0.85,
)  # a loop's similarity with itself part of the way round, for one cycle and several
BEATS, PLAUSIBLE = 0.15, -3.0  # the `loops` of what may be several beats, and a score that nearly does
PART = 2.0  # times its proposal's period, beyond which its template is only a part of the cycle
LEAPING_FRAMES = 7  # to a cycle; with fewer, a multiple of the period is never taken
TIMED_FRAMES = 14  # the fewest over which evenness is measured
SMALL_PIXELS, LARGE_PIXELS = 1500, 30_000  # in a cycle: the range over which bulk counts

# What a cycle is
LEAST_CYCLES, LEAST_S, LEAST_SAMPLES = 2.55, 1.8, 2.7
LEAST_TRIMMED, TRIMMED_S, TRIMMED_SHARE = 1.6, 16.0, 0.7
LONGEST_S = 150.0
MEANT_WITHIN = 1.8  # `cycle_s` is good to 1.5, and cycles vary
LEAST_SHARE = 0.04  # of all motion in the zone
GLOW = 0.85  # the share of its pixels that brighten or dim together, above which it is a light
ONE_WAY = 0.65  # the share of its flow that goes one way, above which it may be traffic

# Counting
COUNTED_AT = 0.75  # of a cycle
NEAR_REST = 0.1  # of a cycle, by which its beginning is moved to where the mover lingers
LINGERING = 1.5  # times the usual step's time, at which it does
ALIKE = 0.08  # how much less similar than the rest a cycle from before an interruption may be
STROKE = 2.2  # times quicker than the rest, at which a part of the cycle is where it is counted
LOST = 0.7  # cycles' worth of motion that does not match, after which another rhythm may take its place
WORN, BETTER = 0.08, 0.05  # similarity lost before a new template is looked for, and that it must gain
RENEWED_FROM, KNOWN = 4.5, 3.0  # cycles for a new template of known work, and the score that it is given
SAME_PERIOD = 1.4  # the ratio within which two periods are of the same work
STEPS = 3  # the ratio beyond which the shorter is only a step of the longer
PAUSE_CYCLES, PAUSE_S = 1.6, 1.7  # by default, a pause beyond both ends a bout
MEMORY, MEMORY_S = 7, 8.0  # cycles and seconds for which a template outlasts its work
APPROACH = 0.25  # motion around the mover, against its own, that says someone is passing in front
HIDDEN_S = 4.0  # the longest that a bout waits for work that someone hides
SURE = 1.5  # the score below which a first template is rough, and a better one is looked for
LEVEL, BEYOND = 0.15, 1.3  # cycles matched since a rhythm last did: by its renewal, and by its successor
SAME_RATE = 1.5  # the ratio within which a change of frame rate is ignored
GAUGE, PACE_LEARNING = 0.2, 0.2  # of a cycle, over which the pace is measured; a cycle's share in the pace

# The log-odds that a hypothesis is work. `python -m benchmarks.accuracy.fitting` prints these.
WEIGHTS = {
    "constant": -14.46,
    "similarity": 21.62,
    "fewness": -6.36,
    "blur": -2.42,
    "unevenness": -1.84,
    "variation": -8.19,
    "richness": 4.07,
    "loops": -7.51,
    "slip": -13.94,
    "coarseness": 8.10,
    "alone": 11.87,
    "agreement": 2.40,
    "bulk": -1.79,
    "trimmed": 5.59,
    "meant": 3.4,
}
