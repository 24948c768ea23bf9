# Text search against the navigator, on questions about a repository of your choice. The figure to read is tokens per
# correct answer.
#
#   crux eval questions path/to/repository --out questions
#   crux eval run navigation --dataset questions --base-url http://localhost:8000/v1 --model MODEL
version: 1
environment: bubblewrap
attempts: 3
concurrency: 2
# An answer ends the run: questioning an early stop would spend tokens in both arms and hide the difference.
settings: { stopQuestions: 0 }
arms:
  text-search:
    settings: { navigator: "off" }
  navigator:
    settings: { navigator: "on" }
