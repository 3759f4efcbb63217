"""The `torchvision` kind: any of its classification data sets, by name."""
