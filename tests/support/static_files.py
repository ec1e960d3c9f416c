from paddywatch.assets import Assets


class FoundOnce(Assets):
    """Every test client builds the middleware anew, and listing the static files is most of that."""

    found = {}

    def add_files_from_finders(self):
        if not self.found:
            super().add_files_from_finders()
            self.found.update(self.files)
        self.files.update(self.found)
