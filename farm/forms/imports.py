from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from farm.imports.plotfiles.features import UnreadableFile, as_text
from farm.imports.plotfiles.readers import EXTENSIONS, MAX_MEGABYTES, read_file


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File of plots"),
        max_length=255,
        widget=forms.FileInput({"accept": ",".join(EXTENSIONS)}),
        help_text=format_lazy(
            _("GeoJSON, KML, KMZ, a zipped shapefile or a GeoPackage, of up to {limit} MB."),
            limit=MAX_MEGABYTES,
        ),
    )

    def clean_file(self) -> UploadedFile:
        file = self.cleaned_data["file"]
        try:
            read_file(file, file.name)
        except UnreadableFile as error:
            raise forms.ValidationError(str(error)) from None
        return file


class ImportOptionsForm(forms.Form):
    name_column = forms.ChoiceField(label=_("Name the plots by"), required=False)
    name_prefix = forms.CharField(
        label=_("Put before each name"),
        max_length=20,
        required=False,
        help_text=_("Optional, such as “N-”, where two files use the same numbers."),
    )
    field_column = forms.ChoiceField(label=_("Take each plot's field from"), required=False)
    field_name = forms.CharField(
        label=_("Field for other new plots"),
        max_length=100,
        widget=forms.TextInput({"list": "field-names"}),
        help_text=_("Choose a field, or type a new name."),
    )
    allow_moves = forms.BooleanField(label=_("These are the same plots: move them"), required=False)

    def __init__(self, *args: Any, columns: list[str], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, no_column in (("name_column", _("Order in the file")), ("field_column", _("No column"))):
            self.fields[name].choices = [("", no_column), *((c, c) for c in columns)]  # type: ignore[attr-defined]
            self.fields[name].widget.attrs["data-submit-on-change"] = True

    def clean_field_name(self) -> str:
        return as_text(self.cleaned_data["field_name"])
