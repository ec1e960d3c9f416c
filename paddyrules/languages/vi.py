"""Vietnamese. With accents, two segments hold only 134 characters, so every word of a text is counted."""

from paddyrules.languages.pack import Keywords, Pack

PACK = Pack(
    code="vi",
    name="Tiếng Việt",
    accented=True,
    keywords=Keywords(
        join="DK, DANG KY, DANG KI, DANGKY, DANGKI, THAM GIA",
        stop="HUY, HUY BO, HUY TIN, TC, TU CHOI, DUNG, DUNG LAI, NGUNG",
        stop_phrases="HUY DK, HUY DANG KY, HUY DANG KI, HUY TIN NHAN, HUY NHAN TIN, NGUNG NHAN TIN",
        start="TIEP TUC, BAT DAU",
        help="HD, HUONG DAN, TRO GIUP",
        # "Correct", "use" and a name. Without its accents each reads DUNG, like "dừng" (stop).
        false_friends="ĐÚNG, DÙNG, DŨNG",
    ),
    plot_word="thửa",
    verdicts={
        "suspected": "nghi nhiễm",
        "other": "tổn thương chưa rõ loại",
        "clear": "không thấy gì",
        "unusable": "ảnh không dùng được",
    },
    texts={
        "alert": "{sender}: Thửa {plot} nghi bị {problem}. {check}. {stop}",
        "found": "{sender}: Thửa {plot} đã có {problem}. {check}. {stop}",
        "nearby": "{sender}: GẦN thửa {plot} có {problem}. {check}. {stop}",
        "correction": "{sender}: Đính chính, tin {problem} về thửa {plot} là nhầm. Xin lỗi bà con. {stop}",
        "review": "{sender}: Thửa {plot} nghi bị {problem}. Camera mất mạng, chưa báo bà con. Hãy thăm đồng",
        "broadcast": "{sender}: {message} {stop}",
        "other": "Hãy thăm ruộng",
        "text": "Hủy: nhắn HUY tới {number}",
        "call": "Hủy tin: gọi {number}",
        "office": "Hủy tin: báo HTX",
    },
    replies={
        "joined": "Bạn sẽ nhận cảnh báo sâu bệnh lúa thửa {plot}. Để ngừng, nhắn HUY.",
        "resumed": "Bạn sẽ nhận lại cảnh báo sâu bệnh lúa. Để ngừng, nhắn HUY.",
        "stopped": "Bạn sẽ không nhận tin nữa. Để nhận lại, nhắn TIEP TUC.",
        "help": "Cảnh báo sâu bệnh lúa. Đăng ký: nhắn DK và mã thửa. Để ngừng, nhắn HUY.",
        "which_plot": "Không tìm thấy thửa. Hãy nhắn DK và mã thửa như trên áp phích.",
        "code": "Mã của bạn là {code}. Nhập mã để nhận cảnh báo sâu bệnh lúa thửa {plot}.",
        "test": "Đây là tin nhắn thử cảnh báo sâu bệnh lúa. Bạn không cần làm gì.",
        "help_line": " Hỗ trợ: {phone}",
    },
    letters={
        "alert": (
            "{sender}: thửa {plot} nghi bị {problem}",
            "Ảnh chụp thửa {plot} có dấu hiệu giống {problem}. Đây là nhận định của máy nên có thể "
            "sai, bà con hãy thăm ruộng trước khi xử lý.",
        ),
        "found": (
            "{sender}: thửa {plot} đã có {problem}",
            "Hợp tác xã đã xác nhận có {problem} ở thửa {plot}. Bà con hãy thăm ruộng xem đã lan tới đâu.",
        ),
        "nearby": (
            "{sender}: gần thửa {plot} có {problem}",
            "Hợp tác xã đã xác nhận có {problem} ở một thửa gần thửa {plot} của bà con. Ruộng nhà có "
            "thể chưa bị. Bà con hãy thăm ruộng trong vài ngày tới.",
        ),
        "correction": (
            "{sender}: đính chính tin {problem} về thửa {plot}",
            "Chúng tôi đã báo có {problem} ở hoặc gần thửa {plot}. Sau khi kiểm tra lại, tin đó là "
            "nhầm, bà con không cần xử lý gì. Xin lỗi bà con.",
        ),
    },
    advice={
        "ask": "Hãy hỏi hợp tác xã hoặc cán bộ khuyến nông trước khi dùng bất kỳ loại thuốc nào.",
        "link": "Tin mới nhất về cảnh báo này: {link}",
    },
    abbreviations={
        "hợp tác xã": "HTX",
        "dịch vụ nông nghiệp": "DVNN",
        "sản xuất kinh doanh": "SXKD",
        "sản xuất": "SX",
        "dịch vụ": "DV",
        "nông nghiệp": "NN",
        "tổng hợp": "TH",
    },
    name_openers="HTX",
    # Django's Vietnamese dates spell out every word, which is too long for tables and phones.
    formats={
        "DATE_FORMAT": "d/m/Y",
        "SHORT_DATE_FORMAT": "d/m/Y",
        "DATETIME_FORMAT": "H:i d/m/Y",
        "SHORT_DATETIME_FORMAT": "H:i d/m/Y",
        "MONTH_DAY_FORMAT": "d/m",
        "DATE_INPUT_FORMATS": ["%Y-%m-%d", "%d/%m/%Y"],
        "FIRST_DAY_OF_WEEK": 1,
    },
)
