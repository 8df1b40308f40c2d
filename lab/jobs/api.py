from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from lab.jobs.actions import cancel_job, resume_job
from lab.jobs.models import Job
from lab.members.access import signed_in


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = read_only_fields = [
            "id", "kind", "title", "state", "fraction", "message", "seconds_left", "result", "error", "link",
            "created_at", "finished_at",
        ]  # fmt: skip


class JobViewSet(viewsets.ReadOnlyModelViewSet[Job]):
    """Long work. Poll a job until its state is done, failed or cancelled."""

    queryset = Job.objects.none()
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.visible_to(signed_in(self.request))

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        job = self._controlled()
        cancel_job(job)
        return Response(JobSerializer(job).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        """Goes on with a failed or cancelled job from its last checkpoint."""
        job = self._controlled()
        resume_job(job)
        return Response(JobSerializer(job).data)

    def _controlled(self) -> Job:
        job = self.get_object()
        if not job.controllable_by(signed_in(self.request)):
            raise PermissionDenied("Only the member who started this job, or an admin, can do this.")
        return job


router = routers.SimpleRouter()
router.register("jobs", JobViewSet, basename="api-job")
urlpatterns = router.urls
