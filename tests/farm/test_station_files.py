"""`paddywatch weather check`. No test here may touch the database."""

from datetime import date, datetime, time, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farm.commands import weather
from tests.support import needs
from tests.support.imports import as_csv, checked, workbook

HEADER = "date,temperature,humidity,rain\n"
EXPECTED = [("2026-03-01", 24.5, 91, 0), ("2026-03-02", 25, 88, 12.4)]


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("weather")

    def run(content, *answers):
        name = "station.csv" if isinstance(content, str) else "station.xlsx"
        report = checked(weather, folder / name, content, *(f"--answer={answer}" for answer in answers))
        values = ("temperature", "humidity", "rain")
        report["read"] = [(day["date"], *(round(day[name], 1) for name in values)) for day in report["days"]]
        return report

    return run


def hourly(days=2, hours=range(24)):
    """Moments with a temperature, humidity and rain that average to EXPECTED."""
    for (day, temperature, humidity, rain), hour in (
        (row, hour) for row in EXPECTED[:days] for hour in hours
    ):
        swing = 2 if hour % 2 else -2
        moment = datetime.fromisoformat(day) + timedelta(hours=hour)
        yield moment, temperature + swing, humidity - swing, rain / 2 if hour in (5, 16) else 0


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "2026-03-01,24.5,91,0\n2026-03-02,25,88,12.4\n",
        "\ufeffTrạm Hà Đông, 2026\r\n\r\nNgày;Nhiệt độ TB (°C);Độ ẩm (%);Lượng mưa (mm)\r\n"
        "01/03/2026;24,5;91;0\r\n;;;\r\n02/03/2026;25;88%;12,4\r\nTổng;;;12,4\r\nTB;24,8;90;\r\n",
        "DATE\tTMAX\tTMIN\tRAIN\tRHUM\n3/2/2026\t30\t20\t12.4\t88\n3/1/2026\t29\t20\t0\t91\n",
        "-END HEADER-\nYEAR,DOY,T2M,T2M_MIN,T2MDEW,RH2M,PRECTOTCORR\n2026,60,24.5,20,19,91,0\n"
        "2026,61,25,20,19,88,12.4\n2026,62,-999,-999,-999,-999,-999\n",
        "Năm,Tháng,Ngày,T,U,Mưa\n2026,3,1,24.5,91,0\n2026,3,2,25,88,12.4\n2026,3,2,25,88,12.4\n",
        "Date,Temp (max),Temp (min °C),RH (max),RH (%) (mean),Rain\n"
        "2026-03-01,29,20,99,91,0\n2026-03-02,30,20,99,88,12.4\n",
        "Ngày,Nhiệt độ (°C),,,Mưa (mm),Độ ẩm\n,Cao nhất,TB,Thấp nhất,,Thấp nhất,Trung bình\n"
        "2026-03-01,31,24.5,20,0,60,91\n2026-03-02,32,25,21,12.4,55,88\n",
        "Ngày,Nhiệt độ,,,,Độ ẩm,,Lượng mưa,\n,1,7,13,19,7h,19h,19h-7h,7h-19h\n"
        "2026-03-01,21,23,29,25,95,87,0,0\n2026-03-02,22,23,30,25,90,86,10,2.4\n",
        "Ngày,Nhiệt độ,Nhiệt độ,Độ ẩm,Mưa,\ndd/mm/yyyy,Tx,Tm,Utb,Đêm,Ngày\n"
        "01/03/2026,29,20,91,0,0\n02/03/2026,30,20,88,10,2.4\n",
        "Station 7\nDate & Time,Inside Temp - °C,Temp - °C,High Temp - °C,Hum - %,Wet Bulb - °C,Rain - mm,"
        "High Rain Rate - mm/h\n"
        + as_csv((f"{m:%d/%m/%y %H:%M}", 30, t, 40, h, 20, r, 9) for m, t, h, r in hourly()),
        "Date,Time,T,RH,R\nyyyy-mm-dd,hh:mm,°C,%,mm\n"
        + as_csv((m.date(), f"{m:%H:%M}", *v) for m, *v in hourly()),
        "Ngày,Tx,Tm,Utb,Um,R\n01/03/2026,29,20,91,60,0\n02/03/2026,30,20,88,61,12.4\n",
        "Ngày,Tx,Tn,Tm,U,R\n01/03/2026,31,20,24.5,91,0\n02/03/2026,33,20,25,88,12.4\n",
        "Số liệu tháng 3 năm 2026\nNgày,Ttb,Utb,Mưa ngày,Mưa đêm\n1,24.5,91,0,0\n2,25,88,2.4,10\n",
        "time,temperature_2m_mean (°C),relative_humidity_2m_mean (%),precipitation_sum (mm),"
        "precipitation_hours\n"
        "2026-03-01,24.5,91,0,0\n2026-03-02,25,88,12.4,3\n",
        "Date,Temperature,Humidity,Rain\n,°F,%,in\n2026-03-01,76.1,91,0\n2026-03-02,77,88,0.488\n",
        "date,tempf,rh min,rh max,RainIn\n2026-03-01,76.1,84,98,0\n2026-03-02,77,80,96,0.488\n",
        HEADER + "2026-03-01,76.1 °F,91 %,0 in\n2026-03-02,77 °F,88 %,0.488 in\n",
        "Date,Temperature in °C,In Temp,Humidity,Rain in cm\n"
        "2026-03-01,24.5,29,91,0\n2026-03-02,25,29,88,1.24\n",
        HEADER + "46082,24.5,91,0\n46083,25,88,12.4\n",
        HEADER + '1-Mar-26,"24,5",91,0\n"March 2, 2026",25,88,12.4\n',
        HEADER + as_csv((f"{moment:%Y-%m-%dT%H:%M}+07:00", *values) for moment, *values in hourly()),
        '"Plot Title: Field"\n"#","Date Time, GMT+07:00","Temp, °C (LGR S/N: 1)","RH, % (LGR S/N: 1)",'
        '"DewPt, °C (LGR S/N: 1)","Rain, mm (LGR S/N: 1)"\n'
        + as_csv((7, f"{moment:%m/%d/%y %I:%M:%S %p}", t, h, 20, r) for moment, t, h, r in hourly()),
        "\t\tTemp\tHi\tLow\tOut\tDew\t\tRain\tIn \tIn\n"
        "Date\tTime\tOut\tTemp\tTemp\tHum\tPt.\tRain\tRate\tTemp\tHum\n"
        + as_csv(
            (
                (f"{m:%d/%m/%y}", f"{m:%I:%M} {m:%p}"[:-1].lower(), t, 40, 10, h, 20, r, 9, 30, 60)
                for m, t, h, r in hourly()
            ),
            "\t",
        ),
        workbook(
            [["Notes"]], [HEADER.split(","), *((date.fromisoformat(d), *rest) for d, *rest in EXPECTED)]
        ),
        workbook(
            [
                [
                    None,
                    "HC Air temperature [°C]",
                    None,
                    "Dew Point [°C]",
                    "HC Relative humidity [%]",
                    None,
                    "Rain",
                ],
                ["Date/Time", "max", "avg", "avg", "min", "avg", "sum"],
                *([f"{d} 00:00:00", 33, t, 20, 50, h, r] for d, t, h, r in EXPECTED),
            ],
            merged=["B1:C1", "E1:F1"],
        ),
        workbook(
            [["Ngày", "Giờ", "T", "U", "R"], *([m.date(), time(m.hour), t, h, r] for m, t, h, r in hourly())],
            merged=["A2:A25", "A26:A49"],
        ),
    ],
    ids=lambda content: content[:25] if isinstance(content, str) else "workbook",
)
def test_files_as_stations_and_people_save_them_give_the_same_days(check, content):
    report = check(content)
    assert (report["read"], report["problems"]) == (EXPECTED, [])


def test_the_highest_humidity_is_its_own_column_or_the_highest_reading(check):
    def highest(content):
        return [day["humidity_max"] for day in check(content)["days"]]

    assert highest(HEADER + "2026-03-01,24,90,0") == [None]
    assert highest("date,T,RH,RHmax,R\n2026-03-01,24,80,97,0") == [97]
    assert highest(HEADER + as_csv(hourly())) == [93, 90]


def test_a_day_of_which_only_the_morning_was_logged_is_left_out_and_named(check):
    report = check(HEADER + as_csv(list(hourly())[:32]))
    assert report["read"] == EXPECTED[:1]
    assert "missing: 1 (2026-03-02)" in report["notes"][0]


RUNNING = [
    (moment, 25, 88, 0 if moment.hour < 5 else 6 if moment.hour < 9 else 12) for moment, *_ in hourly(1)
]


@pytest.mark.parametrize(
    ("content", "answer", "last"),
    [
        (HEADER + "01/03/2026,24,90,0\n05/03/2026,24,90,0\n", "date_order=mdy", ("2026-05-03", 24, 90, 0)),
        (
            "date,temp,rh,rain (mm)\n2026-03-01,50,90,0",
            "temperature_unit=fahrenheit",
            ("2026-03-01", 10, 90, 0),
        ),
        ("date,temp (°F),rh,rain\n2026-03-01,50,90,1", "rain_unit=inch", ("2026-03-01", 10, 90, 25.4)),
        (HEADER + "2026-03-01,24,0.9,0", "humidity_unit=fraction", ("2026-03-01", 24, 90, 0)),
        (HEADER + "2026-03-01,24,90,3\n2026-03-02,24,90,-", "empty_rain=dry", ("2026-03-02", 24, 90, 0)),
        (HEADER + as_csv(RUNNING), "rain_total=day", ("2026-03-01", 25, 88, 12)),
    ],
    ids=lambda value: value if "=" in value else "",
)
def test_what_is_ambiguous_is_asked_and_then_read_as_answered(check, content, answer, last):
    (problem,) = check(content)["problems"]
    assert f"--answer {answer.partition('=')[0]}=" in problem
    report = check(content, answer)
    assert (report["read"][-1], report["problems"]) == (last, [])


def test_two_sensors_are_not_chosen_between_in_silence(check):
    content = "date,Temp 1,Temp 2,rh,rain\n2026-03-01,24,30,90,0"
    assert "“Temp 1”, “Temp 2” could mean the same" in check(content)["problems"][0]
    report = check(content, "Temp 2=temperature")
    assert (report["read"], report["ignored_columns"]) == ([("2026-03-01", 30, 90, 0)], ["Temp 1"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,temperature,rain\n2026-03-01,24,0", "no column for: humidity"),
        ("date,temp (max),rh,rain\n2026-03-01,24,90,0", "no column for: temperature"),
        ("date,temp,rh,rain\n7,24,90,0", "Row 2: “7” is not a date"),
        (HEADER + "2026-03-01,24,90,0\n2026-03-02,77,90,0", "Row 3: “77”"),
        (HEADER + "2026-02-30,24,90,0", "Row 2: “2026-02-30” is not a date"),
        (HEADER + "2026-03-01,24,5,90,0", "more cells"),
        (HEADER + "2026-03-01,24,90,0\n2026-03-01,23,90,0", "Row 3: It repeats 2026-03-01"),
        (HEADER + '2026-03-01,24,90,"0\n2026-03-02,23,90,0', "quotation mark"),
        (HEADER, "no rows"),
        (b"PK not a workbook", "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(check, text, cause):
    assert cause in check(text)["problems"][0]


def test_four_real_years_are_read_whole():
    report = checked(weather, needs.shared_data("weather/colombia_SDTO_2013_2016.csv"))
    first, last = (date.fromisoformat(report["days"][end]["date"]) for end in (0, -1))
    assert (first, report["problems"], report["ignored_columns"]) == (date(2013, 1, 1), [], ["SRAD"])
    assert report["days"][0]["temperature"] == pytest.approx(30.8786, abs=1e-4)
    assert len(report["days"]) == (last - first).days + 1


cells = st.text('0123456789-/.,;:" mar', max_size=10) | st.sampled_from(["2026-03-01", "24", "nan", "inf"])


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(cells, max_size=4), max_size=3))
def test_any_table_is_either_refused_or_gives_possible_weather(check, rows):
    report = check(HEADER + "\n".join(map(",".join, rows)))
    assert report["days"] or report["problems"]
    assert all(
        0 <= humidity <= 100 and rain >= 0 and heat <= 55 for _, heat, humidity, rain in report["read"]
    )


@pytest.mark.parametrize(
    "content",
    [
        'date,temp,rh,"Rain ("")"\n2026-03-02,25,88,0.488',
        "date,temp,rh,rain\n,C,%,ins\n2026-03-02,25,88,0.488",
        "Ngày,Nhiệt độ,,Độ ẩm,Mưa\n,Sáng,Chiều,,\n2026-03-02,22,28,88,12.4",
        "date,temp,RH morning,RH afternoon,rain\n2026-03-02,25,98,78,12.4",
        "Ngày,Nhiệt độ 13h,Tx,Tn,Độ ẩm,Mưa\n2026-03-02,27,28,22,88,12.4",
        "date,temp,rh,Rain since 1 Jan,Rain today\n2026-03-02,25,88,300,12.4",
    ],
)
def test_no_other_unit_hour_or_total_is_taken_for_the_day(check, content):
    report = check(content)
    assert (report["read"], report["problems"]) == (EXPECTED[1:], [])


@pytest.mark.parametrize("word", ["Trace", "không mưa"])
def test_a_dry_day_may_be_written_in_words(check, word):
    assert check(f"{HEADER}2026-03-01,24.5,91,{word}")["read"] == EXPECTED[:1]


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ("Rainfall in inches\n" + HEADER + "2026-03-02,25,88,0.488", "rain_unit=inch"),
        ("Ngày,Ttb,Utb,R (0.1mm)\n2026-03-02,25,88,124", "rain_unit=tenth"),
        ("Ngày,Ttb,Utb,Mưa lũy kế\n2026-03-01,24,90,100\n2026-03-02,25,88,112.4", "rain_total=ever"),
    ],
)
def test_rain_that_may_not_be_a_days_millimetres_is_asked_about(check, content, answer):
    (problem,) = check(content)["problems"]
    assert f"--answer {answer.partition('=')[0]}=" in problem
    assert check(content, answer)["read"] == EXPECTED[1:]


def test_headings_over_their_last_column_give_no_temperature_as_a_humidity(check):
    report = check("Date,,Humidity,,Temperature,Rain\n,max,avg,max,avg,\n2026-03-01,99,91,29,24.5,0\n")
    assert report["days"] == []
    assert "Highest humidity" in report["problems"][0]
