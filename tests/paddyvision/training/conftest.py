import pytest

from tests.support import needs


def pytest_pycollect_makemodule(module_path, parent):
    return NeedsTorch.from_parent(parent, path=module_path)


class NeedsTorch(pytest.Module):
    """Skips these modules, before they are imported, where the training extra is missing."""

    def collect(self):
        if self.config.getoption("quick"):  # importing it takes seconds
            return []
        needs.module("torch")
        return super().collect()


@pytest.fixture(autouse=True)
def one_thread():
    import torch

    torch.set_num_threads(1)
