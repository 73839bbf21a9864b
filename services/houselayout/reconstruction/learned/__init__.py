"""The paper's learned stack, where its weights are at hand: metric depth and semantic labels."""
