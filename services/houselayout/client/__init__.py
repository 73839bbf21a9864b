"""The client behind `houselayout submit`. It comes through broken connections and restarts of the service."""
