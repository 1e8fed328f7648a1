"""The papers' experiments. Models are trained on plain clips, and tested on changed ones that they never saw.

running: experiments -> takes (with changes) -> scoring (with rivals) -> tables -> page
"""
