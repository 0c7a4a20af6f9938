{% include "days.js" %}

{% include "live.js" %}

{% include "forms.js" %}

{% include "correcting.js" %}
