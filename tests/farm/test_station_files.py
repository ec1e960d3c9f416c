import io
from contextlib import suppress
from datetime import date

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from farm.imports.spreadsheets import UnreadableTable
from farm.imports.station import read_station_file
from farm.weather.epirice import DailyWeather
from tests.support import needs

HEADER = "date,temperature,humidity,rain\n"
EXPECTED = [DailyWeather(date(2026, 3, 1), 24.5, 91, 0), DailyWeather(date(2026, 3, 2), 25, 88, 12.4)]


def read(text, order=""):
    return read_station_file(io.BytesIO(text.encode()), "station.csv", order)


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "2026-03-01,24.5,91,0\n2026-03-02,25,88,12.4\n",
        "\ufeffTrạm Hà Đông, 2026\r\n\r\nNgày;Nhiệt độ TB (°C);Độ ẩm (%);Lượng mưa (mm)\r\n"
        "01/03/2026;24,5;91;0\r\n;;;\r\n02/03/2026;25;88%;12,4\r\nTổng;;;12,4\r\n",
        "DATE\tTMAX\tTMIN\tRAIN\tRHUM\n3/2/2026\t30\t20\t12.4\t88\n3/1/2026\t29\t20\t0\t91\n",
        "-END HEADER-\nYEAR,DOY,T2M,RH2M,PRECTOTCORR\n2026,60,24.5,91,0\n"
        "2026,61,25,88,12.4\n2026,62,-999,-999,-999\n",
        "Năm,Tháng,Ngày,T,U,Mưa\n2026,3,1,24.5,91,0\n2026,3,2,25,88,12.4\n2026,3,2,25,88,12.4\n",
        "Date,Temp (max),Temp (min °C),RH (max),RH (%) (mean),Rain\n"
        "2026-03-01,29,20,99,91,0\n2026-03-02,30,20,99,88,12.4\n",
        "Ngày,Nhiệt độ (°C),,,Mưa (mm),Độ ẩm\n,Cao nhất,TB,Thấp nhất,,Thấp nhất,Trung bình\n"
        "2026-03-01,31,24.5,20,0,60,91\n2026-03-02,32,25,21,12.4,55,88\n",
        HEADER + "46082,24.5,91,0\n46083,25,88,12.4\n",
        HEADER + '1-Mar-26,"24,5",91,0\n"March 2, 2026",25,88,12.4\n',
    ],
)
def test_files_as_people_save_them_give_the_same_days(text):
    assert read(text).days == EXPECTED


def test_a_workbook_is_read_from_the_sheet_that_holds_the_weather():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in [HEADER.split(","), *(list(vars(weather).values()) for weather in EXPECTED)]:
        sheet.append(row)
    book.save(file)
    file.seek(0)
    assert read_station_file(file, "station.xlsx").days == EXPECTED


def test_dates_that_fit_either_order_are_not_guessed():
    text = HEADER + "01/03/2026,24,90,0\n05/03/2026,24,90,0\n"
    with pytest.raises(UnreadableTable, match="Choose their order"):
        read(text)
    assert read(text, "mdy").days[1].day == date(2026, 5, 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("date,temperature,rain\n2026-03-01,24,0", "no column for: humidity"),
        ("date,temp (°F),rh,rain\n2026-03-01,50,90,0", "must be in °C"),
        ("date,temp,rh,rain (in)\n2026-03-01,24,90,0", "must be in °C or millimetres"),
        ("date,temp,rh,RainIn\n2026-03-01,24,90,0.4", "must be in °C or millimetres"),
        ("date,temp,rh,rain (cm)\n2026-03-01,24,90,0.4", "must be in °C or millimetres"),
        ("date,temp (max),rh,rain\n2026-03-01,24,90,0", "no column for: temperature"),
        ("year,date,temp,rh,rain\n2026,,24,90,0", "Row 2: .* is not a date"),
        (HEADER + "2026-03-01,24,90,0\n2026-03-02,77,90,0", "Row 3: “77”"),
        (HEADER + "2026-02-30,24,90,0", "Row 2: “2026-02-30” is not a date"),
        (HEADER + "2026-03-01,24,0.9,0", "in percent"),
        (HEADER + "2026-03-01,24,5,90,0", "more cells"),
        (HEADER + "2026-03-01 01:00,24,90,0\n2026-03-01 02:00,23,90,0", "one row a day"),
        (HEADER, "No row"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(text, cause):
    with pytest.raises(UnreadableTable, match=cause):
        read(text)


def test_four_real_years_are_read_whole():
    with needs.shared_data("weather/colombia_SDTO_2013_2016.csv").open("rb") as file:
        station = read_station_file(file, "colombia.csv")
    assert (station.days[0].day, station.incomplete) == (date(2013, 1, 1), 0)
    assert station.days[0].temperature == pytest.approx(30.8786, abs=1e-4)
    assert len(station.days) == (station.days[-1].day - station.days[0].day).days + 1


cells = st.text('0123456789-/.,;" mar', max_size=10) | st.sampled_from(["2026-03-01", "24", "nan", "inf"])


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.lists(st.lists(cells, max_size=4), max_size=3))
def test_any_table_is_either_refused_or_gives_possible_weather(rows):
    with suppress(UnreadableTable):
        days = read(HEADER + "\n".join(map(",".join, rows))).days
        assert all(0 <= day.humidity <= 100 and day.rain >= 0 and day.temperature <= 55 for day in days)
