"""A regular package, so that one of this name that a dependency installs cannot shadow it."""
