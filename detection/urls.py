from django.urls import URLPattern, URLResolver, include, path

from detection.views import photos, registry, review, upload

app_name = "detection"

_photo = [
    path("", photos.photo_page, name="photo"),
    path("thumbnail.jpg", photos.photo_file, {"size": "small"}, name="thumbnail"),
    path("picture.jpg", photos.photo_file, {"size": "large"}, name="picture"),
    path("original", photos.photo_file, {"size": "original"}, name="file"),
    path("correct/", photos.correct, name="correct"),
    path("review/", review.review_photo, name="review-photo"),
    path("review/withdraw/", review.withdraw, name="withdraw"),
]
_cooperative: list[URLPattern | URLResolver] = [
    path("photos/", photos.photo_list, name="photos"),
    path("photos/retry/", photos.retry_failed, name="retry"),
    path("photos/upload/", upload.upload_page, name="upload"),
    path("photos/upload/file", upload.upload_one, name="upload-one"),
    path("photos/upload/results", upload.upload_results, name="upload-results"),
    path("photos/<uuid:photo_uuid>/", include(_photo)),
    path("review/", review.review, name="review"),
    path("review/grid/", review.grid, name="grid"),
    path("review/agreement/", review.agreement, name="agreement"),
    path("review/export.zip", review.export, name="export"),
    path("models/", registry.model_list, name="models"),
    path("models/new/", registry.upload, name="new-model"),
    path("models/compare/", registry.compare, name="compare"),
    path("models/learn/", registry.learn, name="learn"),
    path("models/activate/", registry.activate, name="activate"),
    path("models/roll-back/", registry.roll_back, name="roll-back"),
    path("models/reanalyse/", registry.reanalyse, name="reanalyse"),
    path("models/<int:version_id>/classes/", registry.classes, name="classes"),
    path("models/<int:version_id>/delete/", registry.remove, name="remove-model"),
]
urlpatterns = [path("c/<slug:coop>/", include(_cooperative))]
