"""The IR, the operator table, the passes, and one emitter per target."""
