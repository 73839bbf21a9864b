"""The whole service on one machine: installs its servers, and runs everything as processes on loopback."""
