"""Addresses below /c/SLUG/. `dashboard.surveys.urls` adds those of the pages that also read outbreaks."""

from django.urls import path

from surveys.views import counts, tasks, thresholds, treatments

urlpatterns = [
    path("surveys/", counts.index, name="list"),
    path("surveys/new/", counts.enter, name="enter"),
    path("surveys/<int:survey_id>/correct/", counts.correct, name="correct"),
    path("surveys/<int:survey_id>/withdraw/", counts.withdraw, name="withdraw"),
    path("thresholds/", thresholds.index, name="thresholds"),
    path("thresholds/problems/new/", thresholds.own_problem, name="new-problem"),
    path("thresholds/problems/<int:problem_id>/", thresholds.own_problem, name="problem"),
    path("thresholds/<slug:condition>/<slug:unit>/", thresholds.edit, name="threshold"),
    path("tasks/", tasks.index, name="tasks"),
    path("tasks/change/", tasks.change, name="change-tasks"),
    path("tasks/new/", tasks.new, name="new-task"),
    path("tasks/sample-plots/", tasks.samples, name="samples"),
    path("tasks/sample-plots/new/", tasks.new_samples, name="new-samples"),
    path("treatments/", treatments.index, name="treatments"),
    path("treatments/new/", treatments.record, name="new-treatment"),
    path("treatments/record.csv", treatments.spray_record, name="spray-record"),
    path("treatments/<int:treatment_id>/", treatments.detail, name="treatment"),
    path("treatments/<int:treatment_id>/correct/", treatments.record, name="correct-treatment"),
    path("treatments/<int:treatment_id>/withdraw/", treatments.withdraw, name="withdraw-treatment"),
]
