// Loaded by every page of the site, so that logging out anywhere clears the phone app's data.
const form = document.getElementById("log-out");
const appUser = localStorage.getItem("scout-user");

// Someone else has logged in after the app's user's login expired. Offline, the app could not find that out.
if (form && appUser && appUser !== form.dataset.user) {
  import("./store.js").then(({ forgetAll }) => forgetAll()).then(() => localStorage.removeItem("scout-user"));
}

form?.addEventListener("submit", async (event) => {
  event.preventDefault();
  try {
    const { clearPhone, mayLeave } = await import("./leaving.js");
    const user = Number(form.dataset.user);
    if (!(await mayLeave(user, form.dataset.unsent))) return;
    await clearPhone(user);
  } catch (error) {
    console.warn(error); // a browser that forbids storage must still be able to log out
  }
  form.submit();
});
