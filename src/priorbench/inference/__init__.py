"""The engines. Each turns data and a model into estimates or draws."""
