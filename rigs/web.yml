# A title request would eat a step of the model's script, and DSH 0.1 cannot load this row at all.
- id: session-title-llm
  disabled: true
