"""Every tuned number of the line counter."""

# Lengths are in cells across the line, and tones in grey levels. Set on six real belts and rendered ones.
# Travel
CHANGE = 8.0  # less is noise
MAX_SHIFT = 10  # in one frame
SHIFT_PENALTY = 0.02  # a cell, so that a repeating pattern is taken to move the shortest way
MATCH_FLOOR = 100.0  # a place with less weighted error than this has little to say
MIN_VOTES = 0.2  # as from one place at which a shift explains two thirds of the change
# Background
CONTRAST = 10.0  # the least by which an item differs from the belt
SPREADS = 5.0  # the same, in mean deviations of the belt's own pattern
GRAIN_LOSS = 0.6  # the share of the belt's grain that an item hides
MIN_MOTION = 0.18  # the share of a place's change that travel has lately explained
FOLLOW = 0.3  # how quickly tones are learnt, a step
FOLLOW_SLOWLY = 0.05  # the same for patterns, for motion, and for tones beside an item
MEMORY = 150.0  # of the averages' weights
HEAD_START = 25.0  # the weight that the background can earn by standing idle
LEAST_WEIGHT = 12.5  # to become the background
TAKEOVER = 1.5  # times the background's weight
LONGEST = 300.0  # of items in a row: a background that stays away for longer may have changed
BESIDE = 2.0  # times the least contrast of an item: a place with more is not learnt while one passes
OUTLINE = 18.0  # so much more variation along the line halves the odds that an average is the belt
# Items
MIN_COVER = 2  # places along the line
MIN_EVIDENCE = 18.0  # covered places, each counted up to three times by its contrast
MIN_LENGTH = 2.5  # more than a shaking camera travels
STRAIGHT = 0.6  # the share of its travel that must be one way
FRAGMENT = 0.45  # of its width: a shorter run joins the next, over a gap of less than this too
PIECE = 0.5  # of its width: the shortest item that is told from a close neighbour
MIN_PIECE = 8.0  # the same in cells, where they touch
SEAM = 30.0  # the least edge that parts two items
SEAM_RATIO = 2.2  # the same, in usual edges of the item's outline
NECK = 0.6  # of the width on both sides
SOLID_PLACES, SOLID = 3, 2.5  # of an item that is told from one beside it, and its mean contrast
VALLEY = 0.5  # of the contrast on both sides: less parts two items abreast
UNBROKEN = 3.2  # the least over which an item shows, blur included; the joints of a slat belt have less
SLIVER = 0.35  # of the width of an item beside it: anything narrower is a part of that
TRACE = 0.15  # of the most evidence that an item has had: with less, it has ended
USUAL_OF = 9  # the last items, whose median length is the usual one
SEVERAL, TRAIN = 1.4, 2.2  # pieces are several items if so much longer than usual, or than they are wide
ALIKE = 0.7  # the ratio of two lengths
WAIT_S = 1.0  # for the rest of a fragment; this bounds the lag
# Rows
SHORTEST_PITCH, LONGEST_PITCH = 4, 48
REPEATS = 0.5  # the most by which one item may differ from the next, where chance gives 1
LEAST_STEPS = 2.5  # to a pitch: a wrong shift repeats the same slices at every step
SLENDER = 4.0  # the widest item, in pitches
# Passers-by
WIDER = 1.1  # times the reach of three quarters of the last items
SAME_SPEED = 1.5  # the ratio of an item's speed to theirs
NEW_JOB, EVEN = 3, 0.1  # so many in a row, whose speeds differ by less than this share, are items after all
