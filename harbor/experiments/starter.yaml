# Six small tasks that need no container engine. They show that a model, Crux and Harbor work together; they are too
# few to rank anything.
#
#   crux eval run starter --base-url http://localhost:8000/v1 --model MODEL
version: 1
dataset: ../tasks
environment: bubblewrap
concurrency: 2
arms:
  plain:
    settings: { snapshot: false }
  snapshot:
    settings: { snapshot: true }
