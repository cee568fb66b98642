"""Talking to language models: presets, tokenizers, templates, backends, the cache and reply parsing."""
