"""The pretrained encoder, which runs on this machine. It stands below the gate, which judges text with it."""
