# The two controls of any dataset: nop does nothing and must pass no task, and oracle runs each task's own solution and
# must pass them all. It needs Linux with bubblewrap, and no model.
#
#   crux eval run examples/eval/controls.yaml
version: 1
dataset: ../../harbor/tasks
environment: bubblewrap
arms:
  nop: { agent: nop }
  oracle: { agent: oracle }
