"""The sentences that the app's scripts show, by the keys that they ask for."""

from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from alerts.models.outbreaks import Visit
from detection.names import FAILURES
from surveys.models import Level

_READINESS = {
    "downloading": _("Getting ready to work without signal: %(done)s of %(total)s MB."),
    "ready": _("Ready to work without signal."),
    "not_kept": _("Not yet ready to work without signal. Stay connected a little longer."),
    "model_starting": _("Starting the model on this phone."),
    "model_missing": _("The model is not on this phone yet. Until it is, answers come from the server."),
    "model_server": _("This phone cannot run the model, so answers come from the server."),
    "model_name": _("Model on this phone: %(checksum)s"),
    "offline": _("No signal. Your work waits on this phone."),
    "first_visit": _("No signal. Open this app once with signal, and log in."),
    "no_role": _("Your account may not send photos. Ask an admin to make you a scout."),
    "no_storage": _("This browser does not let the app keep data. Leave private mode, or free some space."),
}

_PLOTS = {
    "plot": _("Plot %(code)s, %(field)s"),
    "no_plot": _("No plot yet"),
    "plot_by_gps": _("Found by GPS."),
    "plot_by_photo": _("Found by the photo's own position."),
    "photo_unplaced": _("The photo does not say which plot it is from. Choose the plot yourself."),
    "photo_unplaced_android": _("Android removes the position from picked photos. Choose the plot yourself."),
    "picked_elsewhere": _(
        "Some of these photos (%(count)s) are from another place or time. See to them in the Outbox."
    ),
    "plot_by_hand": _("Chosen by you."),
    "gps_searching": _("Waiting for GPS. You can choose the plot yourself."),
    "gps_rough": _("GPS is too rough to tell the plot. Wait, or choose it yourself."),
    "gps_off": _("The app may not use GPS. Choose the plot yourself."),
    "gps_outside": _("GPS puts you outside every plot. Choose it yourself."),
    "gps_late": _("GPS had not found the plot when you began. Choose it yourself."),
    "no_plots": _("This cooperative has no plots yet. Ask a manager to add them."),
    "plots_missing": _("The plots are not on this phone yet."),
    "change_plot": _("Change plot"),
    "choose_plot": _("Choose plot"),
    "moved": _("In plot %(code)s now? Start it."),
    "doubt": _("GPS puts you %(distance)s from plot %(code)s. Which plot is this?"),
    "doubt_held": _("GPS put you far from plot %(code)s for some photos. Which plot are they from?"),
    "doubt_stay": _("It is %(code)s"),
    "doubt_move": _("I am in %(code)s"),
    "doubt_other": _("Another plot"),
    "moves_photos": _(
        "The photos you have just taken (%(count)s) move to the plot you choose. "
        "If you have walked on, cancel and start the next plot."
    ),
    "here": _("You are here"),
    "more_plots": _("Type a code to find the others."),
    "no_match": _("No plot has that code or field name."),
}

_WALK = {
    "step_first": _("Leaf %(number)s of %(total)s. Step into the plot, and photograph a leaf from close by."),
    "step_next": _("Leaf %(number)s of %(total)s. Walk ten steps across the plot and take another plant."),
    "step_doubt": _(
        "Leaf %(number)s of %(total)s. One photo is too little to go on: try plants near that one."
    ),
    "step_done": _("That is enough leaves for this plot."),
    "answer_suspected": _("Suspected in this plot: %(conditions)s"),
    "answer_other": _("Damage in this plot, not named"),
    "answer_doubtful": _("Too little to call"),
    "answer_doubtful_note": _(
        "Check that leaf against the guide, and look at this plot again in a few days."
    ),
    "answer_clear": _("Nothing seen in %(total)s photos"),
    "answer_clear_note": _("The model can miss things. If the crop looks wrong to you, tell the manager."),
    "answer_count": _("%(condition)s: %(count)s of %(total)s photos"),
}

_PHOTOS = {
    "verdict_suspected": _("Suspected: %(conditions)s"),
    "verdict_other": _("Damage, not named"),
    "verdict_clear": _("Nothing seen"),
    "verdict_unusable": _("Unusable"),
    "verdict_failed": _("Could not be read"),
    "looking": _("Looking…"),
    "asking_server": _("Asking the server…"),
    "answer_needs_plot": _("Choose the plot for an answer"),
    "answer_needs_signal": _("Answer comes once it is sent"),
    "hint": _("Go closer, hold the phone steady and find more light."),
    "hint_dark": _("Too dark. Find more light, and keep your shadow off the leaf."),
    "hint_blurred": _("Blurred. Hold the phone and the leaf steadier, and tap to focus."),
    "hint_blank": _("Nothing shows. Uncover the lens, turn away from the sun and go closer to a leaf."),
    "hint_not_crop": _("No rice found. Go closer, until leaves fill the picture."),
    "hint_far": _("Too far to see the spots. Move closer, until a few leaves fill the picture."),
    "undated": _("Some photos (%(count)s) do not say when they were taken. Which day was it?"),
    "not_a_photo": _("%(name)s is empty or is not a photo."),
    "file_too_large": _("%(name)s is larger than 30 MB."),
    "repeat": _("You have already added %(name)s. Take another leaf."),
    "not_saved": _("The photo could not be saved. Free some space on the phone and take it again."),
    "no_camera": _(
        "The live camera does not work. Allow this site to use the camera, or take a photo instead."
    ),
}

_QUEUE = {
    "queue_unsent": _("Not sent yet: %(count)s"),
    "queue_empty": _("Nothing is waiting"),
    "queue_waiting": _("Waiting to be sent."),
    "queue_needs_plot": _("It cannot be sent until you choose its plot."),
    "queue_moving": _("Sent. The change of plot is waiting."),
    "queue_sent": _("Sent."),
    "queue_refused": _("The server refused it."),
    "refusal_401": _("Log in to send it."),
    "refusal_403": _("You may no longer scout for this cooperative."),
    "refusal_404": _("You may no longer scout for this cooperative."),
    "refusal_413": FAILURES["too_large"],
    "refusal_507": _("The server's disk is nearly full. Keep the photo and send it later."),
    "refusal_busy": _("The server is busy. The app will try again."),
    "delete_warning": _("This has not been sent. Delete it for good?"),
    "logged_in_as": _("Logged in as %(name)s."),
    "unsent_warning": _(
        "Work on this phone has not been sent yet, and logging out deletes it. Log out anyway?"
    ),
    "log_out_needs_signal": _("Logging out needs signal. Nothing has been deleted."),
    **{f"refusal_{cause}": text for cause, text in FAILURES.items()},
}

_TASKS = {
    "overdue": _("Was due %(day)s"),
    "more_tasks": _("%(count)s more appear as you finish these."),
    # Translators: eight directions, clockwise, between commas.
    "compass": _("north, north-east, east, south-east, south, south-west, west, north-west"),
    "finish_first": _("Save this one first, or throw it away."),
}

_SURVEY = {
    "need_plot": _("Choose the plot first."),
    "need_problem": _("Choose what you will count."),
    "need_stage": _("Choose the crop stage."),
    "need_method": _("Say whether you count on hills or in a frame."),
    "need_hills": _("Give the hills per m², from 5 to 200."),
    "need_frame": _("Give the frame's area in m², from 0.01 to 25."),
    "need_examined": _("Count how many you examined."),
    "too_many_affected": _("More are affected than were examined."),
    "need_answer": _("First say which plot this is, above."),
    "point": _("Point %(number)s of %(total)s"),
    "walk": _("Walk the plot's diagonal, at least 2 m from the bund."),
    "examined": _("%(what)s examined"),
    "affected": _("Of those, affected"),
    "what_plants": _("plants"),
    "what_found": _("number found"),
    "on_hills": _("%(what)s on %(count)s hills"),
    "in_frame": _("%(what)s in the %(area)s m² frame"),
    "next": pgettext_lazy("survey step", "Next"),
    "see_result": _("See the result"),
    "discard_warning": _("Throw away what you have entered?"),
    "not_kept_full": _("The phone could not save this. Free some space, and do not close the app."),
    "threshold": _("Threshold %(value)s."),
    "threshold_default": _("Threshold %(value)s, not yet checked by a manager."),
    "interval": _("Likely between %(low)s and %(high)s."),
    "index": _("Disease index %(value)s."),
    "few_points": _("Only %(count)s of %(total)s points."),
    **{f"level_{level}": label for level, label in Level.choices},
    "level_unknown": _("No threshold"),
    "next_over": _("Over threshold. Save it. If it stays unsent, tell the manager yourself."),
    "close_call": _("Another count could fall on either side of the threshold."),
    "tally": _("%(affected)s of %(examined)s affected"),
    "next_light": _("Not over threshold, but near it. This plot will be counted again soon."),
    "next_none": _("Well under threshold. Nothing need be done now."),
    "next_unknown": _("There is no threshold for this. The manager will judge the figure."),
}

FINDINGS = [*Visit.Finding.choices, ("", _("Only a note"))]
_VISIT = {
    "need_finding": _("Say what you found, or write a note."),
    "need_found": _("Choose what you found."),
    **{f"finding_{finding or 'none'}": label for finding, label in FINDINGS},
}

# Under each picture of the grade picker: the share of a leaf, and how far up a tiller.
GRADE_WORDS: dict[str, list[StrOrPromise]] = {
    "leaf": ["< 1%", "1–5%", "6–25%", "26–50%", "> 50%"],
    "sheath": ["< ¼", "¼–½", _("lower leaves"), "½–¾", _("to the top")],
}

WORDS: dict[str, StrOrPromise] = _READINESS | _PLOTS | _WALK | _PHOTOS | _QUEUE | _TASKS | _SURVEY | _VISIT
