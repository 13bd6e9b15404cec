"""The published algorithms. Each owns its selection loop, and shares the lowering and evaluation."""
