"""The whole main job on rendered footage: film, build, run, and compare with the truth."""
