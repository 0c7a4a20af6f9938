"""One reader for each format, with `events(file)`, and those of these that the format calls for:

labels(file)       the labels that it carries
sensors(file)      a Clue for each sensor that it describes
states(file)       Home Assistant's attributes for each entity
rejoined(frame)    the labels of several files, whole where the end of a file cut them
"""
