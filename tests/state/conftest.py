import pytest


@pytest.fixture(params=["native", "python"])
def backend(request):
    return request.param
