"""Every tuned number of the alignment counter. docs/accuracy.md says what they were chosen on."""

# A sample
SPAN = 3  # steps whose motion makes one sample, so that it overlaps its neighbours
COMPRESSION = 0.75  # the power to which a node's motion is raised, lest one node rule
FLOOR = 6.0  # moving pixels at which a sample is half as heavy as any can be
QUIET = 0.4  # the same, as a share of the recent motion
RECENT = 22  # samples
STILL = 0.2  # the mass below which a sample is skipped

# Finding a cycle
SHORTEST_LAG, LONGEST_LAG = 8, 22  # samples; they span more than the octave from one rate to the next
CHANCE = 0.5  # the similarity that earns nothing
MOST_COMMON = 0.7  # of a similarity, that is scaled back up once what holds at any phase is taken off
WARP = 0.4  # the cost of a change of lag, over the square of its share of the lag
EVIDENCE = 0.45  # to be believed: cycles, times their similarity above chance
LEAST_CYCLES = 2.7
RIVAL = 0.15  # evidence from which a better cycle is waited for
PARSIMONY = 0.1  # how much more similar a cycle of twice the length must be
DETAIL = 0.1  # the same for one of half as many samples, in which less can differ
MEANT_WITHIN = 1.8  # `cycle_s` is good to 1.5, and cycles vary

# Following it
MATCH = 0.5  # the similarity to the template that earns nothing
SLIP = 0.1  # the cost of a sample that does not advance, or does so doubly
ENTRY = 0.22  # evidence from which a stretch of work counts
DROP = 0.3  # evidence lost since the best, at which it is over
MEMORY = 12  # times `cycle_s`, for which a template outlasts its work
UNFOCUSED, FOCUSING = 0.35, 0.4  # a node's similarity at which it begins to count, and from there to in full
COUNTED_AT = 0.7  # of a cycle
LEARNING = 0.2  # each cycle's share in the template
