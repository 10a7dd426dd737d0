"""The machinery under `belief_propagation`. It is tested against `bpgeom.inference.rules`.

`packing` lays a graph out as flat arrays. On those, the rules come in three forms:

- `odds` sends all messages at once. It is the quickest, but can leave the range of floats.
- `log_messages` sends all at once, for any zeros and any scale. `flooding` picks one of these two.
- `schedules` sends one message at a time.
"""
