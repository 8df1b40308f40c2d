/* The robot's tablet. Pepper's browser is Chrome 44, so this is ES5 with XMLHttpRequest and no libraries. */
(function () {
  "use strict";

  var POLL_MS = 500;
  var token = document.body.getAttribute("data-token");
  var root = document.body.getAttribute("data-root");
  var state = null;
  var sent = 0;
  var applied = 0;
  var heard = Date.now();
  var busy = false;

  function byId(id) { return document.getElementById(id); }

  function show(id, visible) { byId(id).style.display = visible ? "" : "none"; }

  function request(method, path, body, done) {
    var xhr = new XMLHttpRequest();
    xhr.open(method, root + path);
    xhr.timeout = 8000;
    xhr.setRequestHeader("Authorization", "Bearer " + token);
    if (body) {
      xhr.setRequestHeader("Content-Type", "application/json");
    } else if (state) {
      xhr.setRequestHeader("If-None-Match", '"' + state.revision + '"');
    }
    xhr.onloadend = function () { done(xhr); };
    xhr.send(body ? JSON.stringify(body) : null);
  }

  function report(kind, revision, detail) {
    request("POST", "events", { kind: kind, revision: revision, detail: detail }, function () {});
  }

  /* Sets an image, and says so once it is really on the screen. */
  function load(image, url, loaded) {
    var revision = state.revision;
    image.onload = function () {
      image.style.visibility = "";
      loaded();
    };
    image.onerror = function () {
      report("error", revision, "The tablet could not load a picture.");
      setTimeout(function () { if (state && state.revision === revision) { load(image, url, loaded); } }, 10000);
    };
    if (image.getAttribute("src") === url && image.complete && image.naturalWidth) {
      image.onload();
    } else {
      image.style.visibility = "hidden";
      image.src = url;
    }
  }

  function drawOption(option, side, loaded) {
    show("picture-" + side, option.picture_url);
    show("scene-" + side, !option.picture_url);
    if (option.picture_url) {
      load(byId("picture-" + side), option.picture_url, loaded);
    } else {
      byId("scene-" + side).querySelector(".robot").setAttribute("transform", "translate(" + option.distance_m * 100 + ")");
      loaded();
    }
  }

  function draw() {
    var revision = state.revision;
    var choice = state.choice;
    var place = choice || state.step;
    var waiting = choice ? 2 : 1;
    function loaded() {
      waiting -= 1;
      if (waiting === 0 && place) { report("showed", revision, ""); }
    }
    document.documentElement.lang = state.speech.language;
    byId("caption").textContent = state.caption;
    byId("place").textContent = place ? place.number + " / " + place.count : "";
    byId("name").textContent = state.person ? state.person.name : state.robot;
    show("idle", !choice && !state.picture);
    show("name", !place);
    show("choice", choice);
    show("picture", state.picture);
    byId("previous").style.visibility = state.step && state.step.number > 1 ? "visible" : "hidden";
    byId("next").style.visibility = state.step ? "visible" : "hidden";
    byId("next").className = state.step && state.step.number === state.step.count ? "last" : "";
    if (choice) {
      drawOption(choice.options[0], 0, loaded);
      drawOption(choice.options[1], 1, loaded);
    } else if (state.picture) {
      byId("picture").alt = state.caption;
      load(byId("picture"), state.picture.url, loaded);
    } else {
      loaded();
    }
  }

  /* Replies can overtake each other, so one that was asked for before the last one drawn is dropped. */
  function exchange(method, path, body, done) {
    var turn = sent += 1;
    request(method, path, body, function (xhr) {
      if (xhr.status === 200 || xhr.status === 304) { heard = Date.now(); }
      show("revoked", xhr.status === 401);
      show("screen", xhr.status !== 401);
      show("offline", xhr.status !== 401 && Date.now() - heard > 5000);
      try {
        var next = xhr.status === 200 && turn > applied ? JSON.parse(xhr.responseText) : null;
        if (next && (!state || next.revision !== state.revision)) {
          applied = turn;
          state = next;
          draw();
        }
      } finally {
        done(xhr);
      }
    });
  }

  function poll() {
    if (busy) {
      setTimeout(poll, POLL_MS);
      return;
    }
    exchange("GET", "state", null, function (xhr) { if (xhr.status !== 401) { setTimeout(poll, POLL_MS); } });
  }

  function setBusy(waiting) {
    busy = waiting;
    Array.prototype.forEach.call(document.querySelectorAll("button"), function (button) {
      button.setAttribute("aria-disabled", waiting);
    });
  }

  function onTap(id, action) {
    byId(id).addEventListener("click", function () {
      if (busy || !state) { return; }
      setBusy(true);
      /* An unsteady double tap must not answer the next screen too. */
      exchange("POST", "taps", { button: action, revision: state.revision }, function () {
        setTimeout(function () { setBusy(false); }, 300);
      });
    });
  }

  onTap("previous", "previous");
  onTap("next", "next");
  onTap("option-0", "left");
  onTap("option-1", "right");
  poll();
}());
