"""Fine-tunes an LLM: the instruction set, LoRA training, and what a server needs to load the result."""
