# Brings every device to one release and to its own settings. docs/connect.md has the folder that it needs.
- name: Update repcam
  hosts: all
  become: true
  gather_facts: false
  serial: [1, 5]            # one device first; any failure stops the rest
  max_fail_percentage: 0
  vars:
    package: /var/cache/repcam.deb
    settings: /etc/repcam
    group: repcam
  tasks:
    - name: Send the package
      ansible.builtin.copy: {src: "{{ inventory_dir }}/repcam.deb", dest: "{{ package }}", mode: "0644"}

    - name: Install it, unless this release is installed
      ansible.builtin.shell: apt-get update -qq; apt-get install --yes {{ package | quote }} < /dev/null
      environment: {DEBIAN_FRONTEND: noninteractive, LC_ALL: C}
      register: installed
      changed_when: "'Setting up repcam' in installed.stdout"

    - name: Copy the device's config and bundles
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: "{{ settings }}/"
        group: "{{ group }}"
        mode: "0640"
        backup: true
      with_fileglob: "{{ inventory_dir }}/devices/{{ inventory_hostname }}/*"

    - name: Hold their pins off while the device boots
      ansible.builtin.command: repcam boot-lines --write --config {{ settings }}/config.yaml
      changed_when: false

    - name: Check them, while the service still runs on the old ones
      ansible.builtin.command: repcam check --config {{ settings }}/config.yaml
      changed_when: false

    - name: Reload, which ends no bout if nothing has changed
      ansible.builtin.command: systemctl reload repcam
      changed_when: false
