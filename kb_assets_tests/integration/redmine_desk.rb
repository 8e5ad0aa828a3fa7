# Run by Redmine itself: its Portuguese defaults, and an invented history through its models.
require "active_support/testing/time_helpers"
include ActiveSupport::Testing::TimeHelpers

Redmine::DefaultData::Loader.load("pt-BR")
ActiveJob::Base.queue_adapter = :inline
Attachment.storage_path = ENV.fetch("FILES")
Setting.notified_events = []
Setting.cross_project_issue_relations = "1"

def person(login, first, last)
  User.new(firstname: first, lastname: last, mail: "#{login}@acme.example").tap { |u| u.login = login; u.save! }
end

def change(issue, user, notes = "", private_notes: false, status: nil, file: nil, **fields)
  travel 1.hour
  issue = Issue.find(issue.id)
  issue.init_journal(user, notes).private_notes = private_notes
  upload = file && Attachment.create!(file: file, filename: "anexo.txt", author: user)
  issue.save_attachments([{ "token" => upload.token }], user) if upload
  issue.status = IssueStatus.find_by!(name: status) if status
  issue.update!(fields)
end

travel_to Time.utc(2024, 3, 1, 12)
client, agent = person("ztavora", "Zuleide", "Tavora"), person("obrito", "Olegario", "Brito")
EmailAddress.create!(user: client, address: "zuzu@casa.example")
acme, bravo = %w[acme bravo].map { |identifier| Project.create!(name: "Suporte", identifier: identifier) }
group = Project.create!(name: "Grupo Bravo", identifier: "grupo", is_public: false)
bravo.reload.update!(parent: group, is_public: false)
Member.create!(project: acme.reload, user: client, roles: [Role.givable.last])
Member.create!(project: acme, user: agent, roles: [Role.givable.second])
invoice, leave, rejected, secret, open = [
  [acme, "Nota rejeitada", "a nota voltou"],
  [bravo, "Férias sem média", "As férias saíram sem a média de horas extras."],
  [acme, "Pedido recusado", "Queremos outra cor."],
  [acme, "Sigiloso", "Apuração na tesouraria."],
  [acme, "Em aberto", "O inventário trava."]
].map do |project, subject, description|
  Issue.create!(project: project, tracker: Tracker.first, author: client, subject: subject, description: description)
end

change invoice, agent, description: "A nota voltou rejeitada.",
                       category: IssueCategory.create!(project: acme, name: "Fiscal"),
                       fixed_version: Version.create!(project: acme, name: "10.2")
change invoice, agent, "Conferir a fila quasar.", private_notes: true, file: "Fila quasar parada"
change invoice, agent, "Zuleide, baixe o XML autorizado pelo monitor.", status: "Fechada",
                                                                       description: "A SEFAZ devolve a rejeição 539."
change leave, agent, status: "Fechada"
change leave, User.anonymous, "Voltou a acontecer.", status: "Nova"
change leave, agent, "Marque a incidência na rubrica.", status: "Resolvida", file: "Erro FOL-7731"
change rejected, agent, status: "Rejeitada"
change secret, agent, status: "Fechada", is_private: true
{ "duplicated" => leave, "relates" => rejected, "blocks" => open }.each do |kind, other|
  IssueRelation.create!(issue_from: invoice, issue_to: other, relation_type: kind)
end

former = Project.create!(name: "Antigo", identifier: "antigo", parent: group.reload)
old = Issue.create!(project: former, tracker: Tracker.first, author: client, subject: "De um projeto arquivado")
change old, agent, status: "Fechada"
travel 1.day
former.reload.archive or raise "not archived"
