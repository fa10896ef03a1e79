"""The names of the network's outputs, in the order in which it gives them."""

THINGS = (
    "person",
    "vehicle",
    "street furniture",
    "animal",
    "accessory",
    "sports gear",
    "tableware",
    "food",
    "furniture",
    "electronics",
    "appliance",
    "household object",
)
STUFF = ("sky", "tree", "road", "grass", "water", "building", "mountain")
PARSING = THINGS + STUFF
ACTIONS = (
    "calling",
    "clapping",
    "cycling",
    "dancing",
    "drinking",
    "eating",
    "fighting",
    "hugging",
    "laughing",
    "listening_to_music",
    "running",
    "texting",
    "using_laptop",
    "sitting",
    "sleeping",
)
SCENES = ("aquarium", "desert", "highway", "kitchen", "laundromat", "park", "waterfall", "windmill")

# The channels that the fusion network reads. Parsing has one for each of its classes.
SINGLE_MAPS = ("gaze", "objects", "bodies", "faces", "text", "classification", "action", "scene")
CHANNELS = SINGLE_MAPS + PARSING
DENSE = ("gaze", "objects", "text", "classification", "action", "scene", *PARSING)  # the maps that the heads draw
DETECTED = ("faces", "heads", "animal_heads")  # the boxes that they find
FEATURES, LOOK = 960, 384  # lengths of the mean of the backbone's last layer, and of the vector for comparing photos
MAP_SIDE = 40  # cells each way, whatever the photo's shape

ATTRIBUTES = (
    "people",
    "lines",
    "single_object",
    "multiple_objects",
    "diagonal",
    "texture",
    "patterns",
    "geometry",
    "perspective",
    "fuzzy",
    "text",
    "contrast",
    "content_rich",
    "symmetry",
)

# Damage is predicted for the long and the short side, cut to each of these shares, by each of these carriers.
KEPT_SHARES = (0.75, 0.5, 0.25)
HALF = KEPT_SHARES.index(0.5)
RANKED_CARRIERS = ("crop", "aad", "multiop", "shiftmap")
AS_LABELLED = len(RANKED_CARRIERS)  # one more prediction follows theirs: of a crop, judged by people's labels
CUES = 30  # geometric inputs of the retargetability network, for each shape
GRADES = {"good": 1.0, "acceptable": 0.5, "poor": 0.0}  # that people give to their results
