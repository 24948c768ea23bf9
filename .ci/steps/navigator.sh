shared_check navigation/score.mjs ../shared/navigation/django.json ../shared/navigation/rxjs.json
