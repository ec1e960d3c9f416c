"""English."""

from paddyrules.languages.pack import Keywords, Pack

PACK = Pack(
    code="en",
    name="English",
    keywords=Keywords(
        join="JOIN",
        stop="STOP, STOPALL, STOP ALL, CANCEL, END, QUIT, REVOKE",
        stop_phrases="UNSUBSCRIBE, OPTOUT, OPT OUT, STOP TEXTS, STOP MESSAGES, STOP WARNINGS",
        start="START, YES, UNSTOP",
        help="HELP, INFO",
    ),
    plot_word="plot",
    verdicts={
        "suspected": "suspected",
        "other": "damage, not named",
        "clear": "nothing seen",
        "unusable": "unusable",
    },
    texts={
        "alert": "{sender}: {problem} suspected on plot {plot}. {check}. {stop}",
        "found": "{sender}: {problem} found on plot {plot}. {check}. {stop}",
        "nearby": "{sender}: {problem} found NEAR plot {plot}. {check}. {stop}",
        "correction": "{sender}: correction, our {problem} warning for plot {plot} was wrong. Sorry. {stop}",
        "review": "{sender}: {problem} suspected on plot {plot}. Camera offline. Go and check, then decide",
        "visit": "{sender}: photos have shown damage on plot {plot} for days. Camera offline. Go and check",
        "damage": "{sender}: photos show damage on plot {plot}. Please look before you spray. {stop}",
        "advice": "{sender}: advice on {problem}, plot {plot}. {advice} {stop}",
        "unnamed": "crop damage",
        "staff": "{sender}: for {name}. {news}. See PaddyWatch.",
        "broadcast": "{sender}: {message} {stop}",
        "other": "Please check your rice",
        "ask": "Ask us before you spray",
        "text": "To stop text STOP to {number}",
        "call": "To stop texts call {number}",
        "office": "To stop texts, tell the office",
    },
    replies={
        "joined": "You will get rice warnings for plot {plot}. To leave, text STOP.",
        "resumed": "You will get rice warnings again. To leave, text STOP.",
        "stopped": "You will get no more texts. To come back, text START.",
        "help": "Rice warnings. To join, text JOIN and your plot code. To leave, text STOP.",
        "which_plot": "Plot not found. Text JOIN and the plot code as it is on the poster.",
        "code": "Your code is {code}. Enter it to get rice warnings for plot {plot}.",
        "test": "This is a test of rice warnings. You need do nothing.",
        "help_line": " Help: {phone}",
    },
    letters={
        "damage": (
            "{sender}: photos show damage on plot {plot}",
            "Photos of plot {plot} show damage, but not what caused it. This is a computer's reading and "
            "can be wrong, so please look at the crop before you do anything else.",
        ),
        "advice": (
            "{sender}: advice on {problem}, plot {plot}",
            "The cooperative has advice for you about {problem} on plot {plot}.",
        ),
        "alert": (
            "{sender}: {problem} suspected on plot {plot}",
            "Photos of plot {plot} show what may be {problem}. This is a computer's reading and can "
            "be wrong, so please look at the crop before you do anything else.",
        ),
        "found": (
            "{sender}: {problem} found on plot {plot}",
            "The cooperative has confirmed {problem} on plot {plot}. Please see how far it has spread.",
        ),
        "nearby": (
            "{sender}: {problem} found near plot {plot}",
            "The cooperative has confirmed {problem} on a plot close to your plot {plot}. It may not "
            "have reached yours. Please look at your crop in the next few days.",
        ),
        "correction": (
            "{sender}: correction about {problem} and plot {plot}",
            "We warned you of {problem} on or near plot {plot}. After a closer look, that warning was"
            " wrong, and you need do nothing about it. We are sorry for the trouble.",
        ),
    },
    advice={
        "ask": "Ask the cooperative or an extension officer before you use any pesticide.",
        "link": "Latest news of this warning: {link}",
    },
    abbreviations={
        "multi-purpose cooperative": "MPC",
        "agricultural": "Agri",
        "cooperative": "Coop",
    },
    # Day before month, as every rice-growing country's English readers write it.
    formats={
        "DATE_FORMAT": "j M Y",
        "DATETIME_FORMAT": "j M Y, H:i",
        "TIME_FORMAT": "H:i",
        "MONTH_DAY_FORMAT": "j M",
        "SHORT_DATE_FORMAT": "d/m/Y",
        "SHORT_DATETIME_FORMAT": "j M Y, H:i",
        "DATE_INPUT_FORMATS": ["%Y-%m-%d", "%d/%m/%Y"],
        "FIRST_DAY_OF_WEEK": 1,
    },
    headings={
        # Words that qualify any heading.
        "code": "code, id, no, nr, number, num, serial",
        "filler": "of, the, s, a, and, for, to, by, full, contact, primary, main, list, value",
        "area": "area, size, hectares, ha, acres, m 2, count",
        "address": "address, residence, birth, birthday, dob, age, gender, sex, spouse, wife, husband, "
        "signature, landline, fax",
        "remark": "note, notes, remark, remarks, comment, comments",
        "total": "total, sum, tot",
        "negation": "not, opt out, opted out, unsubscribed, refused, declined, stop, do not contact, "
        "don t, no longer, never, withdrawn, withdrew, revoked, cancelled, unsubscribe, refuses",
        # People
        "name": "name, names, full name, farmer, farmers, farmer name, name of farmer, grower, member, "
        "owner, holder, plot owner, landowner, household head, head of household",
        "given_name": "first name, given name, given names, forename, middle name",
        "middle_name": "middle name",
        "surname": "surname, last name, family name",
        "phone": "phone, phones, phone no, mobile, mobile no, cell, cellphone, tel, telephone, contact "
        "number, contact no, msisdn",
        "email": "email, email address, mail",
        "language": "language, lang, preferred language",
        "consent": "consent, consented, consent given, agreed, agrees, agree, opt in, opted in, "
        "permission, subscribed, gets warnings, wants warnings, receive alerts, receive "
        "warnings, receive sms",
        # Land
        "plot": "plot, plots, plot name, plot names, plot code, plot codes, parcel, parcels, parcel name,"
        " lot, lots",
        "map_sheet": "sheet, map sheet, map no, map number",
        "field": "field, field name, block, folder",
        "hamlet": "hamlet, hamlet name, village, village name, barangay",
        "outline": "outline, boundary, geoshape, geotrace, geometry, geom, the geom, wkt, shape, polygon",
        "plot_name": "name, plot name",
        "label": "folder and name, label, title",
        "row_number": "id, fid, objectid",
        # Seasons and cameras
        "variety": "variety, cultivar, rice variety",
        "sown_on": "sown, sown on, sowing, sowing date, date sown, seeding, seeding date, seeded",
        "transplanted_on": "transplanted, transplanted on, transplanting, transplanting date, date "
        "transplanted",
        "duration_days": "duration, days, days to maturity, maturity, growth duration, days from sowing "
        "to harvest",
        "harvested_on": "harvested, harvested on, harvest, harvest date, date harvested",
        "expected": "expected, planned, estimated",
        "node": "camera, camera name, node, node name, device, station, name",
        "sim_number": "sim, sim number, phone, phone number",
        # Surveys
        "stage": "stage, crop stage, growth stage",
        "pest": "pest, pests, problem, disease, condition, pest or disease",
        "examined": "examined, sampled, inspected, checked, sample size",
        "affected": "affected, infected, diseased, damaged, infested",
        "grade1": "grade 1, g 1",
        "grade3": "grade 3, g 3",
        "grade5": "grade 5, g 5",
        "grade7": "grade 7, g 7",
        "grade9": "grade 9, g 9",
        "count": "count, counted, insects, individuals, pest count",
        "area_m2": "area, m 2, sqm, square metres, square meters",
        "worked_out": "%, percent, incidence, index, density, per m 2, ha, hectares, plot area",
        # Dates
        "date": "date, day, dy, dd, datetime, date time, yyyymmdd",
        "time": "time, timestamp, local time",
        "hour": "hour, hr, h, hh, hhmm",
        "month": "month, mo, monthly",
        "year": "year, yr, yyyy, yearly",
        "day_of_year": "doy, day of year, julian day",
        "utc": "utc, gmt",
        "night": "night",
        "part_of_day": "morning, noon, afternoon, evening",
        "running": "cumulative, cum, cumul, since, to date, ytd, running",
        # Weather
        "temperature": "temperature, temp, t, ta, tair, airt, air tc, dry bulb",
        "temperature_min": "tn",
        "temperature_max": "tx",
        "humidity": "humidity, hum, humid, rh, rhum, rel hum, relative humidity, u, ur",
        "humidity_min": "un, rhn",
        "humidity_max": "ux, rhx",
        "rain": "rain, rainfall, precip, precipitation, prec, prcp, ppt, prectot, prectotcorr, rr, r",
        "mean": "mean, avg, ave, av, average",
        "lowest": "min, minimum, low, lo, lowest",
        "highest": "max, maximum, high, hi, highest",
        "celsius": "c, celsius, deg c, degrees c",
        "fahrenheit": "f, fahrenheit, deg f, degrees f",
        "percent": "%, pct, percent",
        "mm": "mm, millimetres, millimeters, mm day, mm d",
        "cm": "cm, centimetres",
        "inch": "in, ins, inch, inches",
        "outdoors": "air, out, outside, outdoor, ambient, daily, 2 m, relative, accum, accumulated",
        "other_weather": "dew, dewpoint, dew pt, soil, ground, water, leaf, wind, chill, heat, index, "
        "feels, apparent, wet bulb, indoor, inside, internal, panel, logger, battery, "
        "rate, intensity, duration, hours, event, week, weekly, storm, absolute, "
        "specific, probability, chance, range, flag, deficit, snow, sun, sunshine, "
        "pressure, bar, speed, dir",
    },
    words={
        "yes": "yes, y, true, 1, 1.0, x, ✓, ✔, ☑, ✅, √, ok, agreed, agree, i agree, given",
        "no": "no, n, false, 0, 0.0, ✗, ✘, ❌, refused, declined, disagree, i do not agree",
        "dry": "trace, tr, t, nil, no rain",
        "not_yet": "not yet, pending, not asked",
        "en": "en, eng, English",
        "total": "total, totals, grand total, subtotal, sub total, sum",
        "aside": "note, notes, source, prepared by, compiled by, signed, signature, village, hamlet",
        # The folders and classes of a set of photos. A class's filler is single words.
        "healthy": "healthy, normal, clear, no disease, disease free, not infected, uninfected",
        "not_crop": "not crop, not rice, non rice",
        "other_damage": "other, others, other damage, unhealthy, diseased, leaf scald, scald, narrow "
        "brown spot, narrow brown leaf spot, downy mildew, bacterial panicle blight, "
        "panicle blight, leaf smut, sheath rot, stem rot, bakanae, grassy stunt, ragged "
        "stunt, grain discoloration, nitrogen deficiency, nutrient deficiency",
        "class_filler": "insect, attack, infested, infestation, fungus, fungal, viral, bacteria, cases, "
        "examples, labelled, labeled, positive, only, copy, v, "
        "rice, paddy, leaf, leaves, plant, plants, crop, disease, diseases, diseased, "
        "infected, infection, affected, damage, damaged, symptom, symptoms, lesion, "
        "lesions, pest, virus, image, images, img, imgs, photo, photos, pics, pictures, "
        "sample, samples, class, data, dataset, set, folder, original, augmented, aug, "
        "raw, resized, cropped, new, final, field, mild, severe, early, late",
        "train_split": "train, training",
        "val_split": "val, valid, validation, validate, dev",
        "test_split": "test, testing",
        "joiner": "and",
        "seedling": "seedling, seedlings, nursery",
        "tillering": "tillering",
        "booting": "booting, panicle initiation",
        "flowering": "flowering, heading",
        "ripening": "ripening, milk, dough, maturity",
    },
)
