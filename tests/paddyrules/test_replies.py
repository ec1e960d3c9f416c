import pytest

from paddyrules.replies import Reply, reply_text
from paddyrules.segments import count_segments


@pytest.mark.parametrize("language", ["en", "vi"])
@pytest.mark.parametrize("reply", Reply)
def test_a_reply_fits_one_segment_and_names_the_cooperative_and_its_number(reply, language):
    text = reply_text(
        reply,
        language,
        cooperative="Hợp tác xã Dịch vụ Nông nghiệp Tổng hợp Đông Xuân, huyện Sóc Sơn, thành phố Hà Nội",
        plot="Đồng Cửa Đình 12",
        help_phone="0243 826 1234",
        code="123456",
    )
    assert count_segments(text) == 1
    assert text.startswith("Hop tac xa Dich vu Nong nghiep")
    assert text.endswith("0243 826 1234")
