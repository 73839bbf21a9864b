"""Where each picture was taken: structure from motion for walks, loose photos and panoramas."""
