"""The `images` kind: a folder of class folders."""
