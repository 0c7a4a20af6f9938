{% include "days.js" %}

{% include "edits.js" %}

{% include "live.js" %}

{% include "replies.js" %}

{% include "forms.js" %}

{% include "taps.js" %}

{% include "correcting.js" %}
