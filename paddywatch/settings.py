"""One settings module for every set-up. docs/operators/settings.md lists the variables."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from csp.constants import NONCE, NONE, SELF
from django.core.exceptions import ImproperlyConfigured

from paddyrules.catalogue import CATALOGUE
from paddyrules.languages import SOURCE_LANGUAGE, language_choices
from paddywatch.datafolder import (
    DATABASE_FILE,
    SERVICES,
    SERVICES_MARK,
    SETTINGS_FILE,
    data_folder,
    kept_secret_key,
)
from paddywatch.formats import format_modules

django_stubs_ext.monkeypatch()

DATA_DIR = data_folder()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
except OSError as error:
    raise ImproperlyConfigured(f"Cannot use {DATA_DIR} as the data folder: {error.strerror}.") from error
env = environ.Env()
if (DATA_DIR / SETTINGS_FILE).exists():
    env.read_env(DATA_DIR / SETTINGS_FILE)
# The folder of such a site can look unused, and the demo must know to keep out of it.
if any(map(os.environ.get, SERVICES)) and not (DATA_DIR / SERVICES_MARK).exists():
    (DATA_DIR / SERVICES_MARK).touch()

DEBUG = False
SECRET_KEY = os.environ.get("SECRET_KEY") or kept_secret_key(DATA_DIR)

# Where people reach the site. An https address means that a TLS proxy stands in front.
PUBLIC_URL_IS_SET = bool(env.str("PADDYWATCH_URL", ""))
PUBLIC_URL = (env.str("PADDYWATCH_URL", "") or "http://127.0.0.1:8000").rstrip("/")
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
    raise ImproperlyConfigured(f"PADDYWATCH_URL must look like https://rice.example.org, not {PUBLIC_URL}.")
BEHIND_PROXY = _public.scheme == "https"
ALLOWED_HOSTS = [_public.hostname, "localhost", "127.0.0.1", "[::1]", *env.list("ALLOWED_HOSTS", default=[])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

INSTALLED_APPS = [
    "paddywatch",
    "dashboard",
    "api",
    "alerts",
    "surveys",
    "detection",
    "devices",
    "farm",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "csp",
    "django_bootstrap5",
    "django_filters",
    "drf_spectacular",
    "leaflet",
    "rest_framework",
]
MIDDLEWARE = [
    "paddywatch.middleware.client_address",
    "django.middleware.security.SecurityMiddleware",
    "paddywatch.middleware.node_lane",
    "paddywatch.assets.Assets",
    "paddywatch.assets.CompressText",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "paddywatch.middleware.PlainRefusals",
    "paddywatch.once.SentOnce",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "paddywatch.urls"
# A checkout has these two folders at its top. The wheel carries them inside this app.
_root = Path(__file__).parents[1]
_checkout = not (Path(__file__).parent / "static" / "vendor").exists()
STATICFILES_DIRS = [_root / "static"] if _checkout else []
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_root / "templates"] if _checkout else [],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "paddywatch.navigation.frame",
            ],
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "paddywatch.components"],
        },
    }
]

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
_database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / DATABASE_FILE}
)
if _database["ENGINE"] == "django.db.backends.sqlite3":
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        # FULL, because a photo that got its 2xx must outlive a power cut.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL;",
    }
else:
    _database.setdefault("OPTIONS", {}).setdefault("prepare_threshold", 1)  # only farm.prepared heeds it
DATABASES = {"default": {**_database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}
DATABASE_ROUTERS = ["paddywatch.backups.router.Router"]
REDIS_URL = env.str("REDIS_URL", "")
# Holds only rate counters. Django's 300 entries would let a fleet's uploads push out all the others.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 200_000},
    }
}

MEDIA_ROOT = DATA_DIR / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "paddywatch.storage.SyncedStorage"},
    "staticfiles": {"BACKEND": "paddywatch.assets.VersionedStorage"},
}
if env.str("S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "paddywatch.bucket.BucketStorage",
        "OPTIONS": {"bucket_name": env.str("S3_BUCKET"), "endpoint_url": env.str("S3_ENDPOINT", "") or None},
    }
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MIN_FREE_BYTES = env.int("PADDYWATCH_MIN_FREE_MB", 500) * 2**20
PHOTO_SECONDS = env.float("PADDYWATCH_PHOTO_SECONDS", 20)
UPLOADS_A_MINUTE = env.int("PADDYWATCH_UPLOADS_A_MINUTE", 1200)

IMPORTERS = {
    "surveys": "surveys.sheets.SurveyImporter",
    "plots": "farm.imports.plotfiles.importing.PlotImporter",
    "farmers": "alerts.farmers.importing.FarmerImporter",
    "seasons": "farm.imports.seasons.SeasonImporter",
    "nodes": "devices.importing.NodeImporter",
    "weather": "farm.imports.station.importing.WeatherImporter",
}

AUTH_USER_MODEL = "farm.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "farm:login"
LOGIN_REDIRECT_URL = "/"
# By name and address together, so that a stranger cannot lock a manager out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "farm.accounts.guessing.counted_address"
SECONDS_A_GUESS = 3
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "farm/locked_out.html"

LANGUAGE_CODE = SOURCE_LANGUAGE
LANGUAGES = language_choices()
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [Path(__file__).parent / "locale"]
FORMAT_MODULE_PATH = format_modules()
TIME_ZONE = "UTC"

TILE_URL = env.str("PADDYWATCH_TILES", "https://tile.openstreetmap.org/{z}/{x}/{y}.png")
_tile_options = {
    "attribution": env.str(
        "PADDYWATCH_TILES_CREDIT",
        '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a> contributors',
    ),
    # OpenStreetMap blocks requests without a Referer, which Django's own policy would strip.
    "referrerPolicy": "strict-origin",
    "maxNativeZoom": 19,
}
LEAFLET_CONFIG = {
    "TILES": [("map", TILE_URL, _tile_options)] if TILE_URL else [],
    "DEFAULT_CENTER": (16.0, 106.5),
    "DEFAULT_ZOOM": 5,
    "MAX_ZOOM": 21,
    "RESET_VIEW": False,
}
_tiles = urlsplit(TILE_URL)
_tile_origins = [f"{_tiles.scheme}://{_tiles.netloc.replace('{s}', '*')}"] if _tiles.netloc else []
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "script-src": [SELF, NONCE],
        "img-src": [SELF, "data:", "blob:", *_tile_origins],
        "object-src": [NONE],
        "base-uri": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}
BOOTSTRAP5 = {"set_placeholder": False, "field_renderers": {"default": "paddywatch.fields.FieldRenderer"}}
MESSAGE_TAGS = {40: "danger"}  # Bootstrap's name for errors

REST_FRAMEWORK = {
    # Closed until a view says who may call it.
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "NUM_PROXIES": 0,  # client_address has already read the proxy's header
}
SPECTACULAR_SETTINGS = {
    "TITLE": "PaddyWatch",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enums", "api.schema.add_refusals"],
    "ENUM_NAME_OVERRIDES": {"ConditionsEnum": list(CATALOGUE)},
}

EMAIL_CONFIGURED = bool(env.str("EMAIL_URL", ""))
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
if EMAIL_CONFIGURED:
    vars().update(env.email_url("EMAIL_URL"))
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", f"PaddyWatch <paddywatch@{_public.hostname}>")
OPEN_METEO_URL = env.str("OPEN_METEO_URL", "https://api.open-meteo.com")
METRICS_TOKEN = env.str("METRICS_TOKEN", "")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "discreet": {
            "class": "paddywatch.logs.DiscreetFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "discreet"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    # Both would write through handlers of their own, and gunicorn quotes the requests that it cannot serve.
    "loggers": {
        name: {"handlers": [], "level": "WARNING", "propagate": True} for name in ("django", "gunicorn.error")
    },
}
