"""The `arrays` kind: .npz and .npy files of rows and labels."""
