"""Floor areas following the standards that surveyors quote, with the working."""
