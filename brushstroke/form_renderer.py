from django.forms.renderers import TemplatesSetting


class HouseRenderer(TemplatesSetting):
    """Makes `{{ form }}` and `{{ field.as_field_group }}` match the style sheet."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
