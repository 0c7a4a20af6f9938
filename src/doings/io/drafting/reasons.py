"""Why a sensor was drafted as it was, in sentences for its owner."""

from doings.core.language import N_

# It proves that someone is about.
MOVEMENT = N_("It senses people moving indoors.")
BY_HAND = N_("Someone has to open, press or use it.")
WEIGHT = N_("It senses someone lying or sitting.")
UNKNOWN = N_("Nothing tells what it is, so it is taken to sense people.")

# It is context.
ALARM = N_("It is an alarm.")
PLAYER = N_("It can play on with nobody there.")
LOCK = N_("A lock can lock itself, and is not the door.")
ROBOT = N_("While it cleans, movement proves nothing.")
SWITCHED = N_("A timer, an app or a remote control can work it too.")
RUNS_ALONE = N_("It runs with nobody there.")
PHONE = N_("A phone tells where it is, not that its owner is well.")
VISITOR = N_("It seems to be the phone of someone who lives elsewhere.")
SHOWER = N_("A sudden rise in humidity shows a shower.")
LEVEL = N_("It measures the room, not people.")
BATTERY = N_("It tells when a sensor needs a new battery.")
HELPER = N_("It is worked out from other entities.")
DOUBTFUL = N_("It is not certain that only a person sets it off.")

# It is passed over.
CAMERA = N_("Cameras and doorbells also see light, animals and passers-by.")
OUTDOORS = N_("It is outdoors.")
CAR = N_("It belongs to a vehicle.")
PET = N_("It belongs to a pet.")
GADGET = N_("It belongs to a phone, a tablet or the network.")
GROUP = N_("It repeats other sensors.")
SETTING = N_("It is a setting or a status of its device.")
METER = N_("It meters the whole house, or something that nobody uses by hand.")
MACHINE = N_("It belongs to a machine that runs by itself.")
COUNTED = N_("Another entity already tells the same.")
NO_TRACKER = N_("No phone is linked to this person.")
NOTHING = N_("It tells nothing of what people do.")
