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
        "other": "có hư hại, chưa rõ tên",
        "clear": "không thấy gì",
        "unusable": "ảnh không dùng được",
    },
    texts={
        "alert": "{sender}: Thửa {plot} nghi bị {problem}. {check}. {stop}",
        "found": "{sender}: Thửa {plot} đã có {problem}. {check}. {stop}",
        "nearby": "{sender}: GẦN thửa {plot} có {problem}. {check}. {stop}",
        "correction": "{sender}: Đính chính, tin {problem} về thửa {plot} là nhầm. Xin lỗi bà con. {stop}",
        "review": "{sender}: Thửa {plot} nghi bị {problem}. Camera mất mạng. Hãy thăm đồng rồi quyết định",
        "visit": "{sender}: Ảnh thửa {plot} có vết hại nhiều ngày. Camera mất mạng. Hãy thăm đồng",
        "damage": "{sender}: Ảnh thửa {plot} có vết hại. Hãy thăm ruộng trước khi xử lý. {stop}",
        "advice": "{sender}: Hướng dẫn về {problem}, thửa {plot}. {advice} {stop}",
        "unnamed": "lúa bị hại",
        "staff": "{sender}: Gửi {name}. {news}. Xem trên PaddyWatch.",
        "broadcast": "{sender}: {message} {stop}",
        "other": "Hãy thăm ruộng",
        "ask": "Hỏi HTX trước khi phun",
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
        "damage": (
            "{sender}: ảnh thửa {plot} có vết hại",
            "Ảnh chụp thửa {plot} có vết hại, chưa rõ nguyên nhân. Đây là nhận định của máy nên có thể "
            "sai, bà con hãy thăm ruộng trước khi xử lý.",
        ),
        "advice": (
            "{sender}: hướng dẫn về {problem}, thửa {plot}",
            "Hợp tác xã gửi bà con hướng dẫn về {problem} ở thửa {plot}.",
        ),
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
        "NUMBER_GROUPING": 3,
        "DATE_INPUT_FORMATS": ["%Y-%m-%d", "%d/%m/%Y"],
        "FIRST_DAY_OF_WEEK": 1,
    },
    headings={
        "code": "mã, số, mã số, số hiệu, sh, ký hiệu, ms",
        "filler": "của, và, các, liên hệ, liên lạc, chính, đầy đủ",
        "area": "diện tích, DT, sào, số lượng, loại đất, hạng đất",
        "address": "địa chỉ, thường trú, nơi ở, ngày sinh, năm sinh, tuổi, giới tính, vợ, chồng, người "
        "thân, chữ ký, ký tên, ký nhận, cố định, CCCD, CMND, tài khoản",
        "remark": "ghi chú",
        "total": "tổng, tổng số, tổng cộng, cộng, tổng lượng, cả ngày",
        "negation": "không đồng ý, chưa đồng ý, không nhận, không đăng ký, từ chối, hủy, không muốn, "
        "không cần, không cho, không gửi, không chấp thuận, không nhất trí, chưa nhận, chưa đăng ký, "
        "ngừng, ngưng, dừng nhận, thôi nhận, rút lại",
        "name": "họ tên, họ và tên, nông dân, tên nông dân, chủ hộ, tên chủ hộ, hộ, tên hộ, nông hộ, hộ "
        "dân, hộ gia đình, xã viên, tên xã viên, thành viên, tên thành viên, hội viên, chủ ruộng,"
        " chủ thửa, chủ sử dụng, chủ sử dụng đất, người sử dụng đất, tên chủ, người đại diện, đại"
        " diện hộ",
        "family_name": "họ, họ đệm, họ lót, họ và đệm, họ tên đệm, họ và tên đệm, họ và chữ lót, họ và "
        "tên lót, họ chữ lót, tên đệm, tên lót, chữ lót, đệm",
        "middle_name": "tên đệm, tên lót, chữ lót, đệm",
        "given_name": "tên",
        "phone": "số điện thoại, điện thoại, SĐT, ĐT, số ĐT, di động, ĐTDĐ, số máy, số liên lạc, số liên hệ",
        "email": "thư điện tử, địa chỉ email, hộp thư",
        "language": "ngôn ngữ, tiếng",
        "consent": "đồng ý không đồng ý, "
        "đồng ý, đã đồng ý, sự đồng ý, chấp thuận, nhất trí, nhận tin, nhận tin nhắn, nhận "
        "SMS, nhận cảnh báo, nhận thông báo, đăng ký nhận, đăng ký SMS, đăng ký tin nhắn",
        # A shapefile cuts its headings to ten letters.
        "plot": "số thứ tự thửa, số thứ tự thử, STT thửa, số hiệu thử, thửa ID, "
        "số thửa, mã thửa, SH thửa, số hiệu thửa, thửa số, mã lô, "
        "thửa, thửa ruộng, thửa đất, tên thửa, ruộng, tên ruộng, lô, tên lô, lô ruộng, mảnh, mảnh"
        " ruộng",
        "plot_name": "tên, tên thửa, tên lô, tên ruộng",
        "map_sheet": "số hiệu tờ, số hiệu tờ ba, số hiệu tờ BĐ, số tờ BĐ, SH tờ BĐ, SHBĐ, mã tờ, "
        "số tờ, SH tờ, SH bản đồ, số hiệu tờ bản đồ, số tờ bản đồ, tờ số, "
        "tờ, tờ bản đồ, tờ BĐ, bản đồ",
        "field": "cánh đồng, tên cánh đồng, xứ đồng, khu đồng, khu ruộng",
        "hamlet": "thôn, tên thôn, xóm, thôn xóm, ấp, tên ấp, buôn, làng, đội",
        "outline": "ranh, ranh giới, ranh thửa, ranh giới thửa, đường bao",
        "row_number": "STT, TT, số thứ tự",
        "variety": "giống, giống lúa, tên giống",
        "sown_on": "gieo, ngày gieo, ngày sạ, gieo sạ, gieo mạ, xuống giống, ngày xuống giống",
        "transplanted_on": "cấy, ngày cấy",
        "duration_days": "thời gian sinh trưởng, TGST, số ngày",
        "harvested_on": "thu hoạch, ngày thu hoạch, gặt, ngày gặt",
        "expected": "dự kiến, kế hoạch",
        "node": "trạm, trạm camera, tên trạm, thiết bị, tên thiết bị, tên",
        "sim_number": "số SIM, số điện thoại, SĐT",
        "stage": "giai đoạn, giai đoạn sinh trưởng, GĐST, thời kỳ",
        "pest": "sâu bệnh, dịch hại, đối tượng, sinh vật gây hại, SVGH",
        "examined": "điều tra, kiểm tra, số mẫu, tổng số lá, tổng số dảnh, tổng số bông",
        "affected": "bị bệnh, bị hại, bị nhiễm, lá bệnh, dảnh bệnh, bông bệnh, dảnh hại",
        "grade1": "cấp 1, C 1",
        "grade3": "cấp 3, C 3",
        "grade5": "cấp 5, C 5",
        "grade7": "cấp 7, C 7",
        "grade9": "cấp 9, C 9",
        "count": "số con, số lượng, số đếm, số sâu, số rầy, số ổ trứng",
        "area_m2": "diện tích",
        "worked_out": "tỷ lệ, tỉ lệ, chỉ số, mật độ, con m 2, sào, diện tích thửa",
        "date": "ngày, ngày tháng, ngày tháng năm, ngày giờ",
        "time": "thời gian, thời điểm",
        "hour": "giờ, obs, giờ đo, giờ quan trắc",
        "month": "tháng",
        "year": "năm",
        "night": "đêm",
        "part_of_day": "sáng, trưa, chiều, buổi sáng, buổi trưa, buổi chiều, buổi tối",
        "running": "lũy kế, tích lũy, cộng dồn, từ đầu",
        "temperature": "nhiệt độ, nhiệt",
        "temperature_m": "Tm",
        "humidity": "độ ẩm, ẩm độ, ẩm",
        "humidity_min": "Um",
        "rain": "mưa, lượng mưa, giáng thủy, vũ lượng",
        "mean": "TB, trung bình",
        "lowest": "thấp nhất, tối thấp, tối thiểu, nhỏ nhất, thấp",
        "highest": "cao nhất, tối cao, tối đa, lớn nhất, cao",
        "celsius": "độ C, oC",
        "fahrenheit": "độ F",
        "outdoors": "không khí, KK, tương đối, ngoài trời",
        "other_weather": "điểm sương, đất, mặt đất, nước, gió, nắng, bốc hơi, trong nhà, cường độ, số "
        "giờ, số ngày, tuyệt đối, biên độ, khí áp",
    },
    words={
        "yes": "có, đồng ý, đã đồng ý, có đồng ý, rồi, nhất trí, đã ký, tôi đồng ý",
        "no": "không, ko, k, kg, không đồng ý, từ chối, không nhận, tôi không đồng ý",
        "dry": "không mưa, vết",
        "not_yet": "chưa, chưa đồng ý, chưa hỏi, chưa trả lời, chưa ký",
        "en": "tiếng Anh, Anh",
        "vi": "vi, vn, vie, vi-VN, Vietnamese, tiếng Việt, Việt",
        "total": "tổng, cộng, tổng cộng, tổng số, tổng hợp, cộng trang, cộng thôn, tổng thôn, toàn xã, "
        "toàn HTX",
        "aside": "ghi chú, nguồn, người lập, người lập biểu, ký tên, ký và ghi rõ, ký ghi rõ, xác nhận, "
        "giám đốc, chủ nhiệm, chủ tịch, trưởng thôn, thôn, xóm, ấp, đội",
        # The folders and classes of a set of photos. A class's filler is single words.
        "healthy": "khỏe, khỏe mạnh, bình thường, không bệnh, không bị bệnh, không sâu bệnh, sạch bệnh",
        "not_crop": "không phải lúa",
        "other_damage": "khác, bệnh khác, sâu bệnh khác, tổn thương khác, vàng lá, lem lép hạt, vàng lùn,"
        " lùn xoắn lá, lùn sọc đen, thối bẹ, bỏng lá, gạch nâu, thiếu đạm, nghẹt rễ",
        "class_filler": "lúa, lá, cây, bệnh, bị, nhiễm, hại, trên, ảnh, hình, mẫu, tập, nặng, nhẹ",
        "train_split": "huấn luyện",
        "val_split": "kiểm định, xác thực, thẩm định",
        "test_split": "kiểm tra, kiểm thử",
        "joiner": "và",
        "seedling": "mạ, giai đoạn mạ, cây con, mới cấy, hồi xanh, bén rễ hồi xanh",
        "tillering": "đẻ nhánh, đẻ nhánh rộ, cuối đẻ nhánh",
        "booting": "làm đòng, đòng, ôm đòng, đứng cái làm đòng, phân hóa đòng",
        "flowering": "trỗ, trổ, trỗ bông, trổ bông, phơi màu, đòng trỗ",
        "ripening": "chín, chín sữa, ngậm sữa, chắc xanh, chín sáp, đỏ đuôi",
    },
)
