"""What the tests share: `tool` runs the binary, and `synth` builds recordings."""
