resource "aws_eks_cluster" "it" {
  name     = "shop"
  role_arn = aws_iam_role.it.arn
  vpc_config {
    subnet_ids = local.subnets
  }
  access_config {
    authentication_mode                         = "API"
    bootstrap_cluster_creator_admin_permissions = true
  }
}

resource "aws_eks_node_group" "it" {
  cluster_name    = aws_eks_cluster.it.name
  node_group_name = "it"
  node_role_arn   = aws_iam_role.it.arn
  subnet_ids      = local.subnets
  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 2
  }
}

resource "aws_eks_addon" "it" {
  cluster_name = aws_eks_cluster.it.name
  addon_name   = "vpc-cni"
}

resource "aws_eks_access_entry" "it" {
  cluster_name  = aws_eks_cluster.it.name
  principal_arn = "arn:aws:iam::123456789012:role/admin"
}

resource "aws_eks_access_policy_association" "it" {
  cluster_name  = aws_eks_access_entry.it.cluster_name
  principal_arn = aws_eks_access_entry.it.principal_arn
  policy_arn    = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy"
  access_scope {
    type = "cluster"
  }
}
