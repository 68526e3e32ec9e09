from gitstate.sdk import Provider


class KubernetesProvider(Provider):
    name = "kubernetes"
    types = ()
