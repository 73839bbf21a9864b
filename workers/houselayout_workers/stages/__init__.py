"""What runs in a job's child process. Each module imports its part of the pipeline, then waits for its job."""
