# Exported by lassotrack. Frames of one video are too alike to validate on each other,
# so point val at the pictures of another video.
train: images
val: images
names:
  0: "person"
